/** A record's text as the content of a file. Either way it is text, since the PDF is written in ASCII. */
export const fileOf = (text: string, format: "text" | "pdf" = "text"): string =>
  format === "pdf" ? pdfOf(text) : text;

const FONT_SIZE = 10;
const LINE_HEIGHT = 14;
const MARGIN = 40;
/** The most entries that one block of a character map may have. */
const BLOCK = 100;

const hex = (number: number) => number.toString(16).padStart(4, "0");
const stream = (content: string) => `<< /Length ${content.length} >>\nstream\n${content}\nendstream`;

/**
 * One page, as large as the text needs. Its font has no shapes, only a map from its codes to Unicode, so a program
 * that extracts text gets every character back, in any script.
 */
function pdfOf(text: string): string {
  const lines = text.split(/\r?\n/).map((line) => [...line]);
  const codes = new Map([...new Set([" ", ...lines.flat()])].map((character, at) => [character, hex(at + 1)]));
  const entries = [...codes].map(
    ([character, code]) => `<${code}> <${Buffer.from(character, "utf16le").swap16().toString("hex")}>`,
  );
  const blocks = Array.from({ length: Math.ceil(entries.length / BLOCK) }, (_, at) =>
    entries.slice(at * BLOCK, (at + 1) * BLOCK),
  );
  const toUnicode = [
    "/CIDInit /ProcSet findresource begin\n12 dict begin\nbegincmap",
    "/CMapName /Record def\n/CMapType 2 def\n1 begincodespacerange\n<0000> <ffff>\nendcodespacerange",
    ...blocks.map((block) => `${block.length} beginbfchar\n${block.join("\n")}\nendbfchar`),
    "endcmap\nCMapName currentdict /CMap defineresource pop\nend\nend",
  ].join("\n");
  const width = 2 * MARGIN + (FONT_SIZE / 2) * lines.reduce((most, { length }) => Math.max(most, length), 0);
  const height = 2 * MARGIN + LINE_HEIGHT * lines.length;
  const shown = lines.map(
    (line) => `<${line.map((character) => codes.get(character)).join("")}> Tj 0 -${LINE_HEIGHT} Td`,
  );

  return documentOf([
    "<< /Type /Catalog /Pages 2 0 R >>",
    "<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
    `<< /Type /Page /Parent 2 0 R /MediaBox [0 0 ${width} ${height}] /Contents 4 0 R /Resources << /Font << /F1 5 0 R >> >> >>`,
    stream(`BT /F1 ${FONT_SIZE} Tf ${MARGIN} ${height - MARGIN} Td\n${shown.join("\n")}\nET`),
    "<< /Type /Font /Subtype /Type0 /BaseFont /Record /Encoding /Identity-H /DescendantFonts [6 0 R] /ToUnicode 8 0 R >>",
    "<< /Type /Font /Subtype /CIDFontType2 /BaseFont /Record /DW 500 /FontDescriptor 7 0 R /CIDSystemInfo << /Registry (Adobe) /Ordering (Identity) /Supplement 0 >> >>",
    "<< /Type /FontDescriptor /FontName /Record /Flags 32 /FontBBox [0 -200 500 800] /ItalicAngle 0 /Ascent 800 /Descent -200 /CapHeight 700 /StemV 80 >>",
    stream(toUnicode),
  ]);
}

/** Numbers the objects from 1, of which the first is the catalogue, and adds the table of their places. */
function documentOf(objects: string[]): string {
  // pdf-parse misreads a file so small that Node keeps it in a shared buffer.
  let file = `%PDF-1.4\n${`%${"-".repeat(62)}\n`.repeat(64)}`;
  const places = objects.map((object, at) => {
    const place = file.length;
    file += `${at + 1} 0 obj\n${object}\nendobj\n`;
    return `${String(place).padStart(10, "0")} 00000 n \n`;
  });
  const size = objects.length + 1;
  return `${file}xref\n0 ${size}\n0000000000 65535 f \n${places.join("")}trailer\n<< /Size ${size} /Root 1 0 R >>\nstartxref\n${file.length}\n%%EOF\n`;
}
