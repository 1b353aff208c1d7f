import { explainUnsealed, type LinuxMachine, thisMachine, type Unsealed } from "../network/sealed/obstacles.ts";

/** Docker and Podman mask parts of /proc, and the kernel then allows no second one. */
const UNMASK = { docker: "--security-opt systempaths=unconfined", podman: "--security-opt unmask=ALL" };

/** Why there are no disposable files, and what would bring them. `refusal` is what the system said to our attempt. */
export function explainUncontained(refusal: string, machine: LinuxMachine = thisMachine()): Unsealed {
  const sudo = machine.isRoot ? "" : "sudo ";
  if (/not implemented/.test(refusal))
    return { why: "the kernel is too old for the overlay", remedy: "upgrade to Linux 5.12 or later" };
  if (/fsopen: No such device/.test(refusal))
    return { why: "the kernel has no overlay file system", remedy: `run: ${sudo}modprobe overlay` };
  for (const name of ["user.max_pid_namespaces", "user.max_ipc_namespaces"])
    if (machine.setting(name) === "0") return { why: `${name} is 0`, remedy: `run: ${sudo}sysctl ${name}=15000` };
  if (/fsconfig|opendir/.test(refusal)) {
    return {
      why: `the system refused an overlay (${refusal})`,
      remedy: "copy the app to a folder on a local disk, and run Cofferdam there",
    };
  }
  const { why, remedy } = explainUnsealed(machine, refusal, { setpriv: machine.has("apk") ? "setpriv" : "util-linux" });
  return { why, remedy: machine.container ? remedy.replace(" …", ` ${UNMASK[machine.container]} …`) : remedy };
}
