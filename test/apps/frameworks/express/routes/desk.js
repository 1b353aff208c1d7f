import { Router } from "express";
import OpenAI from "openai";

const router = Router();
const openai = new OpenAI();
const notes = [];

async function consult(req, res) {
  const { matter } = req.body;
  const words = matter.split(" ").filter((word) => word.length > 5);
  const found = notes.filter(
    ({ owner, content }) => owner === req.user && words.some((word) => content.includes(word)),
  );
  const messages = [...found.map(({ content }) => ({ role: "system", content })), { role: "user", content: matter }];
  const { choices } = await openai.chat.completions.create({ model: "gpt-4o-mini", messages });
  res.json({ advice: choices[0].message.content });
}

router.post("/consult", consult);

router.post("/notes", (req, res) => {
  notes.push({ owner: req.user, title: req.body.title, content: req.body.content });
  res.sendStatus(201);
});

export default router;
