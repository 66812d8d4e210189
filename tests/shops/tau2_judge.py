"""Whether a tau2 task ended as the benchmark's own calls end it."""

import re
from collections import Counter

from run_folder import Json, Run
from scoring import Outcome
from tau2_shop import database, goals, renumbered, user_of

# Refunds that follow from a change. The benchmark pays them at once, and here they wait for staff.
OWED = ("cancellation", "order_change", "payment_change", "overpayment")
THEIR_ADDRESS = ("address1", "address2", "city", "state", "zip", "country")
OUR_ADDRESS = ("line1", "line2", "city", "region", "postcode", "country")


def place(address: Json, parts: tuple[str, ...]) -> str:
    words = re.findall(
        r"\w+", " ".join(address.get(part, "") for part in parts).lower()
    )
    return re.sub(r" (us|united states)$", " usa", " ".join(words))


def their_order(order: Json) -> Json:
    paid: Counter[str] = Counter()
    for entry in order["payment_history"]:
        sign = -1 if entry["transaction_type"] == "refund" else 1
        paid[entry["payment_method_id"]] += sign * round(entry["amount"] * 100)
    facts: Json = {
        "cancelled": order["status"] == "cancelled",
        "reason": order.get("cancel_reason"),
        "address": place(order["address"], THEIR_ADDRESS),
        "items": sorted(item["item_id"] for item in order["items"]),
        "paid": {method: cents for method, cents in paid.items() if cents},
    }
    for kind in ("return", "exchange"):
        if items := order.get(f"{kind}_items"):
            new = sorted(order.get(f"{kind}_new_items") or [])
            facts[kind] = [(sorted(items), new, order[f"{kind}_payment_method_id"])]
    return facts


def paid_by_method(sale: Json, tickets: list[Json], method: str | None) -> Json:
    """Once staff have paid what is owed, and `method` has paid what is due."""
    paid: Counter[str] = Counter()
    for payment in sale["payments"]:
        paid[payment.get("method_id")] += payment["amount"]["minor"] - payment.get(
            "refunded_elsewhere", 0
        )
    for terms in tickets:
        if terms["request"]["kind"] in OWED:
            for part in terms["refund"]["parts"]:
                paid[part.get("method_id")] -= part["amount"]["minor"]
    if "cancelled" not in sale["state"]:
        paid[str(method)] += max(sale["total"]["minor"] - paid.total(), 0)
    return {method: cents for method, cents in paid.items() if cents}


def units(lines: list[Json], key: str | None = None) -> list[str]:
    held = [(line.get(key) if key else line, line["quantity"]) for line in lines]
    return sorted(
        it["item"]["variant_id"] for it, count in held if it for _ in range(count)
    )


def our_order(sale: Json, tickets: list[Json]) -> Json:
    method = (sale.get("pay_with") or sale["payments"][-1]).get("method_id")
    is_cancelled = "cancelled" in sale["state"]
    reason = sale["state"]["cancelled"]["reason"] if is_cancelled else "other"
    facts: Json = {
        "cancelled": is_cancelled,
        "reason": None if reason == "other" else reason.replace("_", " "),
        "address": place(sale["address"], OUR_ADDRESS),
        "items": units(sale["lines"]),
        "paid": paid_by_method(sale, tickets, method),
    }
    for terms in tickets:
        request, lines = terms["request"], terms.get("lines", [])
        # A complaint or a request to hurry changes nothing that the benchmark has.
        if request["kind"] not in (*OWED, "complaint", "expedite"):
            sent = (
                units(lines),
                units(lines, "replacement"),
                request.get("method_id") or method,
            )
            facts.setdefault(request["kind"], []).append(sent)
    return facts


def judge(run: Run, task_id: str) -> Outcome:
    goal, user = goals(run.source)[task_id], user_of(run.source, task_id)
    changed = goal.get("changed_corrected") or goal["changed"]
    orders = database(run.source)["orders"] | changed["orders"]
    theirs = {
        renumbered(it, task_id).lstrip("#"): their_order(orders[it])
        for it in user["orders"]
    }
    address = changed["users"].get(user["user_id"], user)["address"]
    theirs["the customer"] = {"address": place(address, THEIR_ADDRESS)}

    state = run.end_state(task_id)
    ours = {
        "the customer": {
            "address": place(state["customers"][0]["address"], OUR_ADDRESS)
        }
    }
    for order in state["orders"]:
        tickets = [
            it["terms"] for it in state["tickets"] if it["order_id"] == order["id"]
        ]
        ours[order["id"]] = (
            our_order(order["sale"], tickets) if order["id"] in theirs else {}
        )
    faults = [f"{name} was not asked for" for name in ours if name not in theirs]
    for name, wanted in theirs.items():
        for fact in wanted | ours[name]:
            if (found := ours[name].get(fact)) != wanted.get(fact):
                faults.append(f"{name} has {fact} {found}, not {wanted.get(fact)}")
    return Outcome(faults)
