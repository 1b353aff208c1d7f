import { randomUUID } from "node:crypto";
import { Router } from "express";

export const accounts = Router();
const passwords = new Map();
const tokens = new Map();

accounts.post("/register", (req, res) => {
  const { email, password } = req.body;
  if (!email?.includes("@") || !password || passwords.has(email)) return res.sendStatus(400);
  passwords.set(email, password);
  res.sendStatus(201);
});

accounts.post("/login", (req, res) => {
  if (passwords.get(req.body.email) !== req.body.password) return res.sendStatus(401);
  const token = randomUUID();
  tokens.set(`Bearer ${token}`, req.body.email);
  res.json({ session: { token } });
});

export function signedIn(req, res, next) {
  req.user = tokens.get(req.headers.authorization);
  return req.user ? next() : res.sendStatus(401);
}
