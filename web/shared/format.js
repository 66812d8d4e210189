import { h } from "./dom.js";
import { locale, t } from "./language.js";

/** @import { Money } from "api" */

export const NONE = "–";

/** @param {Money | undefined} amount */
export function money(amount) {
  if (!amount?.currency) return NONE;
  const format = new Intl.NumberFormat(locale, {
    style: "currency",
    currency: amount.currency,
    currencyDisplay: "narrowSymbol",
    trailingZeroDisplay: "stripIfInteger",
  });
  return format.format(Number(amount.minorUnits) / 10 ** (format.resolvedOptions().maximumFractionDigits ?? 0));
}

/**
 * @param {number | string} value The API writes 64-bit numbers as strings.
 * @param {number} decimals At most.
 */
export function number(value, decimals = 0) {
  return Number(value).toLocaleString(locale, { maximumFractionDigits: decimals });
}

/** @param {number | null | undefined} share From 0 to 1. */
export function percent(share) {
  return share?.toLocaleString(locale, { style: "percent", maximumFractionDigits: 1 }) ?? NONE;
}

/** @param {number} micros */
export function duration(micros) {
  if (micros >= 1e6) return t("{amount} s", { amount: number(micros / 1e6, 1) });
  return t("{amount} ms", { amount: number(micros / 1e3, micros < 1e4 ? 1 : 0) });
}

/** @param {string} date YYYY-MM-DD, which is the same day in every time zone. */
export function day(date) {
  return new Date(date).toLocaleDateString(locale, { month: "short", day: "numeric", timeZone: "UTC" });
}

/**
 * The time of day, with the date unless it is today's.
 * @param {string} at RFC 3339.
 */
export function time(at) {
  const then = new Date(at);
  const today = then.toDateString() === new Date().toDateString();
  const date = today ? {} : /** @type {const} */ ({ month: "short", day: "numeric" });
  const text = then.toLocaleString(locale, { ...date, hour: "2-digit", minute: "2-digit" });
  return h("time", { datetime: at, title: then.toLocaleString(locale) }, text);
}

/** @param {string} at RFC 3339. */
export function since(at) {
  const minutes = Math.floor((Date.now() - Date.parse(at)) / 60_000);
  const [hours, days] = [Math.floor(minutes / 60), Math.floor(minutes / 1440)];
  if (days > 0) return t("{count} d", { count: days });
  if (hours > 0) return t("{count} h", { count: hours });
  return minutes > 0 ? t("{count} min", { count: minutes }) : t("< 1 min");
}
