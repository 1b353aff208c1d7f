import type { Detector } from "./detector.ts";

export const django: Detector = ({ read }) =>
  /django/i.test(read("manage.py") ?? "")
    ? [
        {
          framework: "Django",
          command: "python3 manage.py runserver {{port}} --noreload",
          runtime: "python",
          asked: "api",
        },
      ]
    : [];
