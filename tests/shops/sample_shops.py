"""Two more shops, in which each scenario has a customer of its own, with an order at each stage."""

import csv
import random
import tomllib
from dataclasses import dataclass
from pathlib import Path

from run_folder import HERE, Json, Run, Task, customer_of, days_ago

# How many days ago it was placed, its status, and that of each line.
ORDERS = {
    "old": (75, "delivered", ["fulfilled"]),
    "delivered": (6, "delivered", ["fulfilled", "fulfilled"]),
    "partial": (4, "partial", ["fulfilled", "pending"]),
    "shipped": (3, "fulfilled", ["fulfilled"]),
    "unshipped": (0, "unfulfilled", ["pending", "pending"]),
}


@dataclass
class Goods:
    title: str
    options: str
    sku: str
    price: str

    def __str__(self) -> str:
        return f"{self.title} ({self.options})" if self.options else self.title


def table(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        return [
            {key.lower(): cell for key, cell in row.items()}
            for row in csv.DictReader(file)
        ]


def load_english(run: Run) -> list[Task]:
    catalogue = run.source / "products.csv"
    titles: dict[str, str] = {}
    goods = []
    for row in table(catalogue):
        title = titles.setdefault(row["handle"], row["title"])
        if row["variant sku"]:
            goods.append(
                Goods(
                    title,
                    row["option1 value"],
                    row["variant sku"],
                    row["variant price"],
                )
            )
    return load(run, catalogue, goods)


def load_chinese(run: Run) -> list[Task]:
    catalogue = HERE / "chinese" / "products.csv"
    goods = []
    for row in table(catalogue):
        options = " ".join(filter(None, (row["颜色"], row["规格"])))
        goods.append(Goods(row["商品名称"], options, row["货号"], row["价格"]))
    return load(run, catalogue, goods)


def order_rows(stage: str, number: int, bought: list[Goods], shop: Json) -> list[Json]:
    age, status, lines = ORDERS[stage]
    whole: Json = {
        "Order ID": number,
        "Created at": days_ago(age),
        "Fulfillment Status": status,
        "Payment Method": shop["payment"],
    }
    if "fulfilled" in lines:
        whole |= {
            "Carrier": shop["carrier"],
            "Tracking number": f"PK{number}0042",
            "Fulfilled at": days_ago(age - 1),
        }
    if status == "delivered":
        whole["Delivered at"] = days_ago(age - 3)
    return [
        whole
        | {
            "Lineitem sku": it.sku,
            "Lineitem price": it.price,
            "Lineitem fulfillment status": line,
        }
        for it, line in zip(bought, lines, strict=True)
    ]


def load(run: Run, catalogue: Path, goods: list[Goods]) -> list[Task]:
    folder = HERE / run.shop
    shop = tomllib.loads((folder / "shop.toml").read_text(encoding="utf-8"))
    customers, orders, tasks = [], [], []
    number = shop["first_order"]
    for at, scenario in enumerate(shop["scenarios"], 1):
        person = shop["customers"][at % len(shop["customers"])]
        own = {"Customer ID": customer_of(str(at))} | person
        customers.append(own)
        shuffled = random.Random(at).sample(goods, len(goods))
        unbought = iter({it.title: it for it in shuffled}.values())
        names: Json = {}
        for stage, (_, _, lines) in ORDERS.items():
            bought = [next(unbought) for _ in lines]
            orders += [own | row for row in order_rows(stage, number, bought, shop)]
            names |= {
                stage: bought[0],
                f"{stage}_2": bought[-1],
                f"{stage}_order": number,
            }
            number += 1
        names |= {"product": next(unbought).title, "product_2": next(unbought).title}
        tasks.append(Task(str(at), scenario.format(**names)))
    run.import_file("products", catalogue)
    run.import_rows("customers", customers)
    run.import_rows("orders", orders)
    run.load_rules(folder / "faq.csv")
    return tasks
