// Routers within routers, a fixed port that it never prints, users who sign up, and documents as JSON.
import express from "express";
import { accounts, signedIn } from "./routes/accounts.js";
import desk from "./routes/desk.js";

const settings = { port: 4321 };
const api = express.Router();
api.use("/accounts", accounts);
api.use("/desk", signedIn, desk);
const app = express();
app.use(express.json());
app.use("/v2", api);
app.listen(settings.port);
