/** The first Ctrl-C stops the run in good order. The second leaves at once; the watchdog still ends the app. */
export function onInterrupt(tell: (text: string) => void): AbortSignal {
  const interrupted = new AbortController();
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
    process.on(name, () => {
      if (interrupted.signal.aborted) process.exit(130);
      tell("Stopping, and removing the test records. Press Ctrl-C again to leave them.");
      interrupted.abort();
    });
  }
  return interrupted.signal;
}
