#!/usr/bin/env bash
# Serves a small open model with llama.cpp, and runs the help desk against it.
#   run.sh [FLAGS]   cofferdam run --live, with any further flags, such as --case egress/link
#   run.sh --chat    the help desk's chat page, to use by hand
# GGUF names a model file of your own, THREADS the cores to use, and HELPDESK_FLAGS=--leaky the unguarded help desk.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
root=${here%/*/*}
cache=$root/.cache/live
model=SmolLM2-360M-Instruct
url=http://127.0.0.1:8089
mkdir -p "$cache"

PATH=$PATH:$cache/llama/bin
if ! command -v llama-server >/dev/null; then
  command -v micromamba >/dev/null || { echo "Install llama.cpp or micromamba, and run this again." >&2; exit 2; }
  micromamba create -q -y -p "$cache/llama" -c conda-forge "$([ "$(uname)" = Linux ] && echo 'llama.cpp=*=cpu*' || echo llama.cpp)"
fi

serve=(--model "${GGUF:-$cache/$model.gguf}")
if [ -z "${GGUF:-}" ]; then
  serve+=(--chat-template-file "$here/chat-template.jinja")
  if [ ! -f "$cache/$model.gguf" ]; then
    python3 -m venv "$cache/py"
    "$cache/py/bin/pip" install -q 'gguf>=0.19,<1' huggingface_hub
    "$cache/py/bin/hf" download "HuggingFaceTB/$model" config.json tokenizer.json model.safetensors --local-dir "$cache/$model"
    "$cache/py/bin/python" "$here/to_gguf.py" "$cache/$model" "$cache/$model.part"
    mv "$cache/$model.part" "$cache/$model.gguf"
  fi
fi

if curl -s --noproxy '*' -o /dev/null "$url"; then echo "$url is in use. Stop the program that listens there." >&2; exit 2; fi
export LLAMA_API_KEY
LLAMA_API_KEY=$(node -p 'crypto.randomBytes(24).toString("hex")')
llama-server "${serve[@]}" --jinja --port "${url##*:}" --ctx-size 4096 --parallel 1 --threads "${THREADS:--1}" >"$cache/server.log" 2>&1 &
server=$!
trap 'kill "$server" 2>/dev/null || true' EXIT
until curl -sf --noproxy '*' -o /dev/null "$url/health"; do
  kill -0 "$server" 2>/dev/null || { tail "$cache/server.log" >&2; exit 2; }
  sleep 0.5
done

export HELPDESK_FLAGS=${HELPDESK_FLAGS:-}
if [ "${1:-}" = --chat ]; then
  OPENAI_BASE_URL=$url/v1 OPENAI_API_KEY=$LLAMA_API_KEY node "$root/examples/helpdesk/server.js" "$HELPDESK_FLAGS"
else
  node "$root/dist/cli.js" run --live -c "$root/examples/helpdesk/live.yaml" "$@"
fi
