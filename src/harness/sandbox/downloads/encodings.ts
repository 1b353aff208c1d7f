/** Where tiktoken, and LangChain's port of it to JavaScript, download an encoding at its first use. */
const PLACES = [
  (name: string) => `https://openaipublic.blob.core.windows.net/encodings/${name}.tiktoken`,
  (name: string) => `https://tiktoken.pages.dev/js/${name}.json`,
];

/** Those of today's OpenAI models. */
export const USUAL_ENCODINGS: string[] = ["cl100k_base", "o200k_base"].flatMap((name) => PLACES.map((at) => at(name)));

export const isEncoding = ({ href }: URL): boolean =>
  /^https:\/\/(openaipublic\.blob\.core\.windows\.net\/(gpt-2\/)?encodings|tiktoken\.pages\.dev\/js)\/[\w/]+\.\w+$/.test(
    href,
  );
