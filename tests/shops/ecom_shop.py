"""ECom-Bench's appliance shop, with a copy of the customer and their orders for each task."""

import re
from pathlib import Path

from run_folder import Json, Run, Task, customer_of, days_ago, read_json, read_lines

PICTURE = re.compile(r"\.(jpe?g|png)")
E_CARD = "京东E卡"
SENT = ("已发货", "运输中")
ARRIVED = ("已签收", "已送达")
QUESTIONS = {
    "安装说明": "怎么安装？安装收费吗？",
    "维修说明": "保修多久？怎么维修？",
    "赠品信息": "有什么赠品？",
    "辅材材料": "安装需要哪些辅材？",
}


def table(source: Path, name: str) -> Json:
    """The benchmark files its one shop under a platform."""
    shops: dict[str, Json] = read_json(source / "db" / f"{name}.json")["jd"]
    [whole] = shops.values()
    return whole


def goals(source: Path) -> dict[str, Json]:
    tasks = read_lines(source / "tasks.jsonl")
    return {str(it["id"]): it for it in tasks if not PICTURE.search(it["instruction"])}


def renumbered(order_id: str, task_id: str) -> str:
    return f"{500 + int(task_id)}{order_id[3:]}"


def prose(value: str | list[Json]) -> str:
    if isinstance(value, str):
        return value
    return " ".join("：".join(entry.values()) for entry in value)


def product(listing: Json) -> Json:
    faq = {question: prose(listing[key]) for key, question in QUESTIONS.items()}
    for fault in listing["常见故障"]:
        question = f"故障 {fault['故障代码']} {fault['故障名称']}怎么办？"
        faq[question] = f"{fault['故障名称']}：{fault['故障解决方案']}"
    return {
        "id": listing["商品ID"],
        "title": {"zh": listing["商品名称"]},
        "description": {"zh": listing["商品描述"]},
        "tags": ["installation"],
        "faq": [
            {"question": {"zh": q}, "answer": {"zh": a}} for q, a in faq.items() if a
        ],
        "variants": [
            {"id": listing["商品ID"], "price": round(listing["商品价格"] * 100)}
        ],
    }


def place(address: Json) -> Json:
    return {key: address[key] for key in ("省份", "城市", "区县", "详细地址")}


def order_rows(order: Json) -> list[Json]:
    address = order["收货地址"]
    whole = {
        "下单时间": days_ago(4),
        # The file of shipments takes it on from here.
        "订单状态": "已付款"
        if order["订单状态"] in SENT + ARRIVED
        else order["订单状态"],
        "支付方式": order["支付方式"],
        "支付方式编号": "e-card" if order["支付方式"] == E_CARD else "",
        "收件人": address["收件人姓名"],
        "电话": address["电话号码"],
    }
    return [whole | place(address) | line for line in order["订单商品列表"]]


def shipment(status: str, parcel: Json) -> Json:
    scans = parcel.get("物流轨迹") or [{"描述": ""}]
    return {
        "快递公司": parcel.get("物流公司"),
        "快递单号": parcel.get("物流单号"),
        "发货时间": days_ago(3),
        "更新时间": days_ago(1),
        "物流状态": status,
        "最新动态": scans[-1]["描述"],
    }


def handbook(run: Run) -> Path:
    offer = table(run.source, "discount")
    lines = [f"# {offer['政策名称']}"]
    lines += [f"## {part['类型']}\n\n{part['描述']}" for part in offer["详情"]]
    path = run.folder / "imports" / "offers.md"
    path.write_text("\n\n".join(lines), encoding="utf-8")
    return path


def in_hand(goal: Json) -> set[str]:
    """The orders that a task returns or has repaired, some of which the benchmark lists as unshipped."""
    return {
        action["arguments"]["order_id"]
        for action in goal["metadata"]["actions"]
        if action["name"] == "manage_return"
        or action["arguments"].get("service_type") == "维修"
    }


def load(run: Run) -> list[Task]:
    users = read_json(run.source / "db/users_info.json")
    placed, parcels = table(run.source, "orders"), table(run.source, "logistics")
    customers, cards, orders, shipments, tasks = [], [], [], [], []
    for task_id, goal in goals(run.source).items():
        user, own = users[goal["user_id"]], {"客户编号": customer_of(task_id)}
        customers.append(
            own
            | {"姓名": user["用户姓名"], "电话": user["电话号码"]}
            | place(user["地址信息"])
        )
        cards.append(
            own
            | {
                "支付方式编号": "e-card",
                "类型": "礼品卡",
                "名称": E_CARD,
                "余额": user["电子卡余额"],
            }
        )
        scenario = " ".join(re.sub(r"<\\[^>]*>", "", goal["instruction"]).split())
        for order_id, order in placed.get(goal["user_id"], {}).items():
            if order_id in in_hand(goal):
                order = order | {"订单状态": "已签收"}
            number = {"订单号": renumbered(order_id, task_id)}
            scenario = scenario.replace(order_id, number["订单号"])
            orders += [number | own | row for row in order_rows(order)]
            if order["订单状态"] in SENT + ARRIVED:
                parcel = parcels.get(goal["user_id"], {}).get(order_id, {})
                shipments.append(number | shipment(order["订单状态"], parcel))
        tasks.append(Task(task_id, scenario))
    run.import_objects("products", map(product, table(run.source, "products").values()))
    run.import_rows("customers", customers)
    run.import_rows("payment-methods", cards)
    run.import_rows("orders", orders)
    run.import_rows("shipments", shipments)
    run.load_rules(handbook(run))
    return tasks
