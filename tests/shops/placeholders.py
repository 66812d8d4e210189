"""Plausible values for what the real messages' publishers masked."""

import re

VALUES = {
    "数字": "2",
    "金额": "199",
    "日期": "3月12日",
    "时间": "14:30",
    "姓名": "林晓",
    "地址": "杭州市西湖区文三路90号",
    "站点": "西湖站",
    "组织机构": "杭州云帆科技有限公司",
    "电话": "13800000000",
    "邮箱": "lin@shop.example",
    "链接": "https://shop.example/item/1001",
    "身份证号": "330106199001010000",
}


def fill(text: str, orders: dict[str, str]) -> str:
    """`orders` are a demo customer's, by name. A masked order becomes the one that suits the request."""
    if re.search("取消|修改|发货", text):
        order = orders["unshipped"]
    elif re.search("退|换|发票|价保|保价|售后|坏", text):
        order = orders["delivered"]
    else:
        order = orders["inTransit"]
    text = re.sub(r"\[订单x\]|\[ORDERID_\w+\]", order, text)
    text = re.sub(r"(订单(?:编?号)?[是为:： ]*)\[数字x\]", rf"\g<1>{order}", text)
    text = re.sub(r"((?:电话|手机号|号码)[是为:： ]*)\[数字x\]", r"\1[电话x]", text)
    text = re.sub(r"\[数字x\](?=[元块])", "[金额x]", text)
    text = re.sub(r"#E-[a-z](\[数字x\]|\d*)", "", text)
    text = re.sub(r"\[(\w+)x\]", lambda mask: VALUES.get(mask[1], ""), text)
    return text.replace("<url>", VALUES["链接"]).replace("<user>", "@shop")
