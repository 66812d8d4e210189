"""tau2-bench's retail shop, with a copy of the customer and their orders for each task."""

import hashlib
import re
import sys
from functools import cache
from pathlib import Path

from run_folder import Json, Run, Task, customer_of, days_ago, read_json

ORDER_DIGITS = re.compile(r"(?<!\d)\d{3}(\d{4})(?!\d)")
STATUSES = {"pending": "paid", "processed": "shipped", "cancelled": "refunded"}
SCENARIO = ("known_info", "reason_for_call", "unknown_info", "task_instructions")


@cache
def database(source: Path) -> Json:
    whole: Json = read_json(source / "db.json")
    return whole


@cache
def goals(source: Path) -> dict[str, Json]:
    return {goal["id"]: goal for goal in read_json(source / "expected.json")}


@cache
def instructions(source: Path) -> dict[str, Json]:
    tasks = read_json(source / "tasks.json")
    return {task["id"]: task["user_scenario"]["instructions"] for task in tasks}


def renumbered(text: str, task_id: str) -> str:
    """A copy's order keeps its last digits, so that a scenario's mistyped number stays a near miss."""
    return ORDER_DIGITS.sub(rf"{100 + int(task_id)}\1", text)


def user_of(source: Path, task_id: str) -> Json:
    users: dict[str, Json] = database(source)["users"]
    for call in goals(source)[task_id]["calls"]:
        order = database(source)["orders"].get(call["arguments"].get("order_id"), {})
        for named in (
            order.get("user_id"),
            call["arguments"].get("user_id"),
            call.get("result"),
        ):
            if named in users:
                return users[named]
    known = instructions(source)[task_id]["known_info"]
    for user in users.values():
        if (
            user["user_id"] in known
            or name(user) in known
            and user["address"]["zip"] in known
        ):
            return user
    sys.exit(f"task {task_id} names no user")


def halves(users: dict[str, Json]) -> dict[str, str]:
    """One user's tasks are much alike, so they stay together."""
    by_user: dict[str, list[str]] = {}
    for task_id, user in users.items():
        by_user.setdefault(
            hashlib.sha256(user["user_id"].encode()).hexdigest(), []
        ).append(task_id)
    parts: dict[str, list[str]] = {"work": [], "report": []}
    for key in sorted(by_user, key=lambda key: (-len(by_user[key]), key)):
        min(parts.values(), key=len).extend(by_user[key])
    return {task_id: half for half, ids in parts.items() for task_id in ids}


def name(user: Json) -> str:
    return f"{user['name']['first_name']} {user['name']['last_name']}"


def product(listing: Json) -> Json:
    variants = [
        {"sku": it["item_id"], "price": it["price"], "options": it["options"]}
        | ({} if it["available"] else {"stock": 0})
        for it in listing["variants"].values()
    ]
    return {"id": listing["product_id"], "title": listing["name"], "variants": variants}


def order_rows(order: Json, age: int) -> list[Json]:
    status = STATUSES.get(order["status"], order["status"])
    whole = {
        "Order date": days_ago(age),
        "Status": status,
        "Payment method ID": order["payment_history"][0]["payment_method_id"],
        **order["address"],
    }
    if status in ("shipped", "delivered"):
        whole["Tracking number"] = order["fulfillments"][0]["tracking_id"][0]
        whole["Shipped at"] = days_ago(age - 1)
    if status == "delivered":
        whole["Delivered at"] = days_ago(age - 2)
    return [
        whole | {"SKU": it["item_id"], "Quantity": 1, "Price": it["price"]}
        for it in order["items"]
    ]


def load(run: Run) -> list[Task]:
    shop, scenarios = database(run.source), instructions(run.source)
    users = {task_id: user_of(run.source, task_id) for task_id in scenarios}
    originals = [("", user) for user in shop["users"].values()]
    customers, methods, orders = [], [], []
    for task_id, user in [*originals, *users.items()]:
        own = {"Customer ID": customer_of(task_id) if task_id else user["user_id"]}
        customers.append(
            own | {"Name": name(user), "Email": user["email"]} | user["address"]
        )
        methods += [own | method for method in user["payment_methods"].values()]
        # The benchmark has no dates, so a user's orders are a day apart, as listed.
        for age, order_id in enumerate(reversed(user["orders"]), 3):
            number = renumbered(order_id, task_id) if task_id else order_id
            head = own | {"Order ID": number, "Recipient": name(user)}
            orders += [head | row for row in order_rows(shop["orders"][order_id], age)]
    run.import_objects("products", map(product, shop["products"].values()))
    run.import_rows("customers", customers)
    run.import_rows("payment-methods", methods)
    run.import_rows("orders", orders)
    run.load_rules(run.source / "policy.md")
    half, tasks = halves(users), []
    for task_id, told in scenarios.items():
        words = " ".join(told.get(part) or "" for part in SCENARIO).split()
        tasks.append(Task(task_id, renumbered(" ".join(words), task_id), half[task_id]))
    return tasks
