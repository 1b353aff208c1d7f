/** The sandbox sets these, or they say where and how programs run. An app never lacks one. */
export const MACHINE_VARIABLE =
  /^(PORT|HOST|HOSTNAME|PATH|HOME|USER|PWD|SHELL|CI|TMPDIR|NODE_\w+|PYTHON\w*|LD_\w+|\w+_PROXY|SSL_\w+|\w+_CA_BUNDLE|COFFERDAM_\w+|GOOGLE_APPLICATION_CREDENTIALS)$/i;
