// The codes of orders, parcels and tickets, in words.

import { t } from "../../shared/language.js";

/** @import { Codes } from "../../shared/codes.js" */

/** @type {Codes} */
export const ORDER_STATES = {
  unpaid: [t("Awaiting payment"), "warn"],
  paid: [t("Paid"), "info"],
  shipped: [t("Shipped"), "info"],
  delivered: [t("Delivered"), "good"],
  cancelled: [t("Cancelled")],
};

/** @type {Codes} */
export const PARCEL_STATES = {
  in_transit: [t("In transit"), "info"],
  out_for_delivery: [t("Out for delivery"), "info"],
  attempt_failed: [t("Delivery failed"), "warn"],
  awaiting_pickup: [t("Ready to collect"), "warn"],
  returning: [t("Returning to the shop"), "warn"],
  lost: [t("Lost"), "bad"],
  delivered: [t("Delivered"), "good"],
};

/** @type {Codes} */
export const TICKET_KINDS = {
  return: [t("Return")],
  exchange: [t("Exchange")],
  repair: [t("Repair")],
  missing: [t("Missing item")],
  price_protection: [t("Price protection")],
  complaint: [t("Complaint")],
  expedite: [t("Hurry a delivery")],
  delivery_time: [t("Delivery time")],
  stalled: [t("Stalled parcel")],
  lost: [t("Lost parcel")],
  not_received: [t("Not received")],
  installation: [t("Installation")],
  cancellation: [t("Cancellation")],
  order_change: [t("Order change")],
  payment_change: [t("Payment change")],
  overpayment: [t("Overpayment")],
};

/** @type {Codes} */
export const TICKET_STATES = {
  pending_review: [t("Awaiting review"), "warn"],
  in_review: [t("In review"), "warn"],
  approved: [t("Approved"), "info"],
  awaiting_goods: [t("Awaiting goods"), "info"],
  goods_received: [t("Goods received"), "info"],
  refunded: [t("Refunded"), "good"],
  closed: [t("Closed|ticket")],
  rejected: [t("Rejected|ticket"), "bad"],
  withdrawn: [t("Withdrawn")],
};
