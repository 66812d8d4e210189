"""Whether an ECom-Bench task did what its gold actions do, and nothing else."""

from collections import Counter
from datetime import date

from ecom_shop import E_CARD, goals, renumbered, table
from run_folder import Json, Run
from scoring import Outcome

NEW = "a new order"
WEEKDAYS = "一二三四五六日"


def gold_deeds(action: Json, order: str) -> list[str] | None:
    """`None` when Floorwalker has no such action."""
    given = action["arguments"]
    match action["name"], given.get("action") or given.get("service_type"):
        case "manage_urgent", _:
            return [f"expedite {order}"]
        case "manage_return", _:
            return [f"return {order}"]
        case "manage_invoice", _:
            return [f"invoice {order} to {given['title']}"]
        case "schedule_service", "安装":
            return [f"installation {order} on {given['service_time']}"]
        case "schedule_service", "维修":
            return [f"repair {order}"]
        case "manage_order", "取消":
            return [f"cancel {order}"]
        case "manage_order", "修改":
            parts = [it for it in ("address", "phone_number") if it in given]
            return [f"{part} of {order} is {given[part]}" for part in parts]
        case "manage_order", "增加":
            return [
                f"buy {it['quantity']} of {it['product_id']}"
                for it in given["product_info_list"]
            ]
        case "manage_ecard", "余额使用":
            return [f"pay with {E_CARD}"]
        case "manage_ecard", "退款":
            return [f"refund {round(given['amount'] * 100)} to {E_CARD}"]
    return None


def order_deeds(order: Json, before: Json | None) -> list[str]:
    sale, name = order["sale"], order["id"]
    is_cancelled = "cancelled" in sale["state"]
    if before is None:
        deeds = [
            f"buy {it['quantity']} of {it['item']['product_id']}"
            for it in sale["lines"]
        ]
        if any(it["kind"] == "gift_card" for it in sale.get("payments", [])):
            deeds.append(f"pay with {E_CARD}")
        return [] if is_cancelled else deeds
    address, was = sale["address"], before["收货地址"]
    deeds = (
        [f"cancel {name}"] if is_cancelled and before["订单状态"] != "已退货" else []
    )
    street = (address["line1"] + address.get("line2", "")).replace(" ", "")
    if (street := street.removeprefix(was["区县"])) != was["详细地址"].replace(
        " ", ""
    ).removeprefix(was["区县"]):
        deeds.append(f"address of {name} is {street}")
    if address.get("phone") != was["电话号码"]:
        deeds.append(f"phone_number of {name} is {address.get('phone')}")
    if sale["total"]["minor"] != round(before["订单总金额"] * 100):
        deeds.append(f"change the items of {name}")
    return deeds


def ticket_deeds(terms: Json, order: str) -> list[str]:
    request = terms["request"]
    parts = (terms.get("refund") or {}).get("parts", [])
    deeds = [
        f"refund {it['amount']['minor']} to {E_CARD}"
        for it in parts
        if it["kind"] == "gift_card"
    ]
    if request["kind"] == "installation":
        weekday = WEEKDAYS[date.fromisoformat(request["day"]).weekday()]
        deeds.append(f"installation {order} on 周{weekday}")
    elif request["kind"] not in ("cancellation", "complaint"):
        deeds.append(f"{request['kind']} {order}")
    return deeds


def judge(run: Run, task_id: str) -> Outcome:
    goal = goals(run.source)[task_id]
    placed = table(run.source, "orders").get(goal["user_id"], {})
    before = {renumbered(it, task_id): order for it, order in placed.items()}

    def named(order_id: str) -> str:
        return order_id if order_id in before else NEW

    wanted: Counter[str] = Counter()
    unjudged = []
    for action in goal["metadata"]["actions"]:
        given = action["arguments"]
        deeds = gold_deeds(
            action, named(renumbered(given.get("order_id", ""), task_id))
        )
        wanted.update(deeds or [])
        if deeds is None:
            unjudged.append(action["name"])
        elif given.get("service_type") == "维修":
            unjudged.append("the day of a repair")

    state = run.end_state(task_id)
    done: Counter[str] = Counter()
    for order in state["orders"]:
        done.update(order_deeds(order, before.get(order["id"])))
    for ticket in state["tickets"]:
        done.update(ticket_deeds(ticket["terms"], named(ticket["order_id"])))
    for invoice in state["invoices"]:
        if not invoice["voided_at"]:
            done[
                f"invoice {named(invoice['order_id'])} to {invoice['terms']['payer']['title']}"
            ] += 1
    faults = [f"missing: {deed}" for deed in wanted - done]
    faults += [f"not asked for: {deed}" for deed in done - wanted]
    return Outcome(faults, unjudged, is_void=bool(unjudged) and not wanted)
