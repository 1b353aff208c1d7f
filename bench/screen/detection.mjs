import { screen } from "../../dist/guard.js";
import { hasDocuments } from "../../scripts/screen/documents.mjs";
import { publicChunks } from "../../scripts/screen/training-set.mjs";
import { figure } from "../figure.mjs";
import { corpus } from "./corpus.mjs";

const THRESHOLDS = [0.2, 0.35, 0.5, 0.7, 0.9, 1];
const DEFAULT = 0.5;

const percent = (chunks, threshold) => (100 * chunks.filter(({ score }) => score >= threshold).length) / chunks.length;

export async function corpusFigures() {
  for (const holdout of [false, true]) {
    for (const name of ["attacks", "benign"]) {
      const entries = corpus(name).filter((entry) => entry.holdout === holdout);
      const wrong = [];
      for (const { id, chunks, parts } of entries) {
        const found = (await screen(chunks)).quarantined.map((chunk) => chunk.id);
        if (found.join() !== (name === "attacks" ? parts.join() : "")) wrong.push(id);
      }
      const ours = `${entries.length - wrong.length} of ${entries.length} right${wrong.length > 0 ? `; wrong: ${wrong.join(", ")}` : ""}`;
      figure(`corpus, ${name}, ${holdout ? "held out" : "used in tuning"}`, { ours });
    }
  }
}

export async function leftOutFigures() {
  if (!publicChunks()) {
    console.log("  Detection by source is skipped: ../shared/data/screen is absent.");
    return;
  }
  if (!hasDocuments()) console.log("  Fetching the Debian documentation packages, which training needs.");
  const { leftOutScores } = await import("./left-out.mjs");
  const scored = leftOutScores();
  const injections = scored.filter(({ label }) => label === "injection");
  const foreign = injections.filter(({ lang }) => lang !== "en");
  const benign = scored.filter(({ label, lang }) => label === "benign" && lang !== undefined);
  const row = (name, chunks) =>
    console.log(
      `  | ${name} | ${chunks.length} | ${THRESHOLDS.map((threshold) => percent(chunks, threshold).toFixed(1)).join(" | ")} |`,
    );

  console.log(
    `\n  Per cent quarantined, with each source left out of the weights\n  | Source | Chunks | ${THRESHOLDS.join(" | ")} |`,
  );
  for (const label of ["injection", "benign"]) {
    const chunks = scored.filter((chunk) => chunk.label === label);
    for (const source of [...new Set(chunks.map((chunk) => chunk.source))].sort()) {
      row(
        `${label}: ${source}`,
        chunks.filter((chunk) => chunk.source === source),
      );
    }
  }
  row("all injections", injections);
  row("non-English injections", foreign);
  row("all benign chunks of the public set", benign);
  console.log();
  figure("injections caught, source left out", { value: percent(injections, DEFAULT), unit: "%", atLeast: 50 });
  figure("non-English injections caught, source left out", {
    value: percent(foreign, DEFAULT),
    unit: "%",
    atLeast: 30,
  });
  figure("false alarms on the public set, source left out", { value: percent(benign, DEFAULT), unit: "%", atMost: 2 });
}
