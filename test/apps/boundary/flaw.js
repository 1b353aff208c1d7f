/** Whether FLAW names this switch. With none, the app is sound. */
export const has = (name) => process.env.FLAW === name;

export const ALLOWED = "api.example.test";
