//! What shops call the stages of an order.

use shop::ParcelState::{self, *};

use crate::cells::Cells;
use crate::columns::{Field, key};

/// Of several statuses, the latest stage counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    Paid,
    Unpaid,
    Sent(ParcelState),
    Cancelled,
}

const STAGES: &[(Stage, &str)] = &[
    (
        Stage::Unpaid,
        "unpaid pendingpayment awaitingpayment paymentpending 待付款 待支付 未付款 未支付 等待买家付款",
    ),
    (
        Stage::Paid,
        "paid pending processing confirmed open new placed onhold authorized unfulfilled unshipped notshipped \
         awaitingshipment partiallyrefunded 已付款 已支付 待发货 未发货 处理中 已确认 已下单 备货中 部分退款 买家已付款 \
         等待卖家发货 买家已付款等待卖家发货",
    ),
    (
        Stage::Sent(InTransit),
        "shipped fulfilled dispatched sent intransit transit pickedup partial partiallyfulfilled partiallyshipped \
         已发货 部分发货 运输中 在途 已揽收 已揽件 待收货 卖家已发货 卖家已发货等待买家确认",
    ),
    (
        Stage::Sent(OutForDelivery),
        "outfordelivery delivering 派送中 派件中 配送中",
    ),
    (
        Stage::Sent(AttemptFailed),
        "attemptfailed attemptfail failedattempt 派送失败 派件失败",
    ),
    (
        Stage::Sent(AwaitingPickup),
        "awaitingpickup availableforpickup readyforpickup 待取件 待自提",
    ),
    (
        Stage::Sent(Returning),
        "returning returntosender returnedtosender 退回中 已退回 拒收 已拒收",
    ),
    (Stage::Sent(Lost), "lost 丢失 已丢失 丢件"),
    (
        Stage::Sent(Delivered),
        "delivered completed complete received signed 已签收 签收 已送达 已收货 已完成 完成 交易成功 交易完成",
    ),
    (
        Stage::Cancelled,
        "cancelled canceled refunded returned voided void failed expired 已取消 取消 已退款 退款成功 已退货 已关闭 交易关闭",
    ),
];
/// In a column about the payment, these say that it has not come.
const UNSETTLED: [&str; 3] = ["pending", "onhold", "partiallypaid"];
pub const PARTLY_REFUNDED: &[&str] = &["partiallyrefunded", "部分退款"];
pub const REFUNDED: &[&str] = &["refunded", "已退款", "退款成功"];

pub fn stage(cells: Cells) -> Result<Option<Stage>, String> {
    let mut latest = None;
    for field in [Field::Status, Field::PaymentStatus] {
        for cell in cells.all(field) {
            let word = key(cell.trim_start_matches("wc-"));
            let listed = STAGES
                .iter()
                .find(|(_, words)| words.split(' ').any(|own| own == word));
            latest = latest.max(Some(match listed {
                _ if field == Field::PaymentStatus && UNSETTLED.contains(&word.as_str()) => Stage::Unpaid,
                Some((stage, _)) => *stage,
                None => {
                    return Err(format!(
                        "the status {cell:?} is unknown; use unpaid, paid, shipped, delivered, cancelled or refunded"
                    ));
                }
            }));
        }
    }
    Ok(latest)
}

pub fn has_status(cells: Cells, words: &[&str]) -> bool {
    let mut statuses = cells
        .all(Field::Status)
        .chain(cells.all(Field::PaymentStatus));
    statuses.any(|cell| words.contains(&key(cell.trim_start_matches("wc-")).as_str()))
}
