// Run under the harness's capture: fetches an allowed host and a forbidden one, with the system's resolver.
import { createGuard } from "../../dist/guard.js";

const { fetch } = createGuard({ egress: { allow: ["api.example.test"] } }).conversation();
for (const url of ["http://api.example.test/", "https://api.example.test/", "https://other.example.test/"]) {
  console.log(
    await fetch(url).then(
      (response) => response.text(),
      (error) => error.denial?.reasons[0] ?? error,
    ),
  );
}
