import type { Tab } from "./tab.ts";

/** Drawing spinners and fades costs more than all that a chat page computes. Each now ends at once, with its usual events. */
export async function stillAnimations({ session }: Tab): Promise<void> {
  await session.send("Page.addScriptToEvaluateOnNewDocument", { source: `(${adoptRule})()` });
}

function adoptRule(): void {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(`*, ::before, ::after {
    animation-duration: 0s !important; animation-delay: 0s !important; animation-iteration-count: 1 !important;
    transition-timing-function: step-start !important; scroll-behavior: auto !important; caret-color: transparent !important;
  }`);
  document.adoptedStyleSheets.push(sheet);
}
