const fail = () => { console.error(message); throw new Error(message); };
const probed = (k) => typeof k == 'symbol' ? k != Symbol.toPrimitive && k != Symbol.iterator : /^(then|__esModule|default)$/.test(k);
const own = (t, k) => Object.hasOwn(t, k) && (known || k != 'length') || !known && /^(bind|call|apply)$/.test(String(k));
const value = new Proxy(known || function () {}, {
  get: (t, k) => own(t, k) ? t[k] : probed(k) ? undefined : known ? make(message) : fail(),
  has: (t, k) => k in t || fail(), apply: fail, construct: fail, ...known && !exported ? { ownKeys: fail } : {} });
if (!compute) return value;
try { return compute(); } catch (e) { console.error(message); return value; }
