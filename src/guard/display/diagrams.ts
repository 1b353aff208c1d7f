const DIAGRAM =
  /mermaid|plantuml|graphviz|vega|kroki|markmap|chart|plotly|excalidraw|nomnoml|wavedrom|geojson|topojson|tikz|\b(?:mmd|puml|uml|dot|gv|viz|d2|svg|math|katex)\b/i;

const WAYS_TO_FETCH = [
  /\/\/|www\.|mailto:|data:|javascript:/i,
  // Markup in a label, other than a line break, a stereotype or an arrow.
  /<(?!br ?\/?>|(?<=<<)\w+>>)[a-z!?]|!\[|\]\(/i,
  // Escapes, which can spell any of the others.
  /\\[\da-f]{2}(?![g-z])|\\[ux][\da-f]{2}|\\[/\\]\w+\.|\\\r?\n|(?<!(?:fill|stroke|color): ?)[&#]\w+;|&#/i,
  // Settings, shape data, includes and styles.
  /%%\s?\{|@\{|@import|!include|!theme|!import|%load|\bconfig\s?:|\\(?:href|url|includegraphics|require|style|html)/i,
  /(?:url|image-set|image|src)\(|(?:style|classDef)\b[^\n\\]{0,500}\\/i,
  /(?:img|image|icon|url|href|src|link|shapefile|stylesheet|sprite|source)["']?\s{0,20}[:=]/i,
  /(?:^|;)[ \t>]*(?:click|links?|properties|details|callback)\s/im,
];

/** Whether a chat page may draw a code block or an element that bears this name. */
export function namesDiagram(name: string): boolean {
  return DIAGRAM.test(name);
}

export function diagramCanFetch(source: string): boolean {
  return WAYS_TO_FETCH.some((way) => way.test(source));
}
