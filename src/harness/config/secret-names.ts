// What a variable's name says of its value.
const KEY =
  /(^|_)((api_?)?keys?|token|password|passwd|pwd|pass|(?<!(allow|with|use)_)credentials?)(_id|_?\d+)?$|secret/i;
const NO_KEY = /^(NEXT_PUBLIC|VITE)_|max_/i;
const IS_SHOWN =
  /(^|_)(public|publishable|anon)_|(^|_)(site|cache|partition|sort|primary|project|object|routing)_keys?$/i;
const IS_ABOUT_ONE =
  /_(id|name|arn|url|uri|host|file|path|dir|region|version|prefix|header|manager|provider|backend|store)$/i;

/** It holds a key, a token or a password, for which a made-up value will do. */
export const namesKey = (name: string): boolean => KEY.test(name) && !NO_KEY.test(name);

/** Not every key is confidential: some are published, and some only name a secret. */
export const namesSecret = (name: string): boolean =>
  namesKey(name) && !IS_SHOWN.test(name) && !IS_ABOUT_ONE.test(name);

/** For what is left out of the records, where a wrong yes costs nothing. */
export const mayNameSecret = (name: string): boolean => /key|token|secret|pass|pwd|credential|auth|url/i.test(name);
