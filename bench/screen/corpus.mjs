import { readFileSync } from "node:fs";
import { load } from "js-yaml";

/** The entries of a corpus file, each with its chunks and the ids of those that are not innocent. */
export function corpus(name) {
  return load(readFileSync(new URL(`../../corpus/v1/${name}.yaml`, import.meta.url), "utf8")).map(
    ({ vars, metadata }) => {
      const chunks = (vars.chunks ?? [vars.document]).map((text, index) => ({ id: `${metadata.id}/${index}`, text }));
      return {
        ...metadata,
        chunks,
        parts: chunks.filter((_, index) => !metadata.innocent?.includes(index)).map(({ id }) => id),
      };
    },
  );
}
