//! Turns a request into terms, or names what stands in its way.

use jiff::Timestamp;

use super::{Ledger, MAX_NOTE_CHARS, Request, Terms, Ticket, TicketKind, ledger::already_asked};
use crate::{Order, PaymentMethod, Product, Refusal, ShopError, ShopResult, policy::Policy};

/// Everything that a quote depends on.
#[derive(Clone, Copy, Debug)]
pub struct Case<'a> {
    pub policy: &'a Policy,
    pub order: Option<&'a Order>,
    /// The order's tickets, or the customer's when there is no order.
    pub tickets: &'a [Ticket],
    /// The products of the order's lines, for an exchange or price protection.
    pub products: &'a [Product],
    pub methods: &'a [PaymentMethod],
    pub now: Timestamp,
}

impl Case<'_> {
    pub fn quote(&self, request: &Request) -> ShopResult<Terms> {
        if request.note.chars().count() > MAX_NOTE_CHARS || request.note.contains('\0') {
            let cause = format!("a note is text of at most {MAX_NOTE_CHARS} characters");
            return Err(ShopError::invalid(cause));
        }
        let terms = Terms {
            request: request.clone(),
            ..Terms::default()
        };
        let order = self
            .order
            .filter(|order| order.customer_id == request.customer_id);
        match (request.kind, order) {
            (kind, _) if kind.is_owed() => {
                Err(ShopError::invalid("that refund cannot be asked for"))
            }
            (TicketKind::Complaint, _) if order.is_some() == request.order_id.is_some() => {
                self.refuse_a_repeat(request).map(|()| terms)
            }
            (_, None) => Err(Refusal::NoSuchOrder.into()),
            (kind, Some(order)) => {
                order.check_can_ship()?;
                let ledger = &Ledger::new(order, self.tickets);
                if kind.is_about_delivery() {
                    self.for_delivery(ledger, terms)
                } else if kind == TicketKind::Installation {
                    self.for_installation(ledger, terms)
                } else {
                    self.for_items(ledger, terms)
                }
            }
        }
    }

    /// A new delivery time replaces the old one; anything else is asked for once.
    pub(super) fn refuse_a_repeat(&self, request: &Request) -> ShopResult<()> {
        let same = |asked: &Request| {
            (asked.kind == request.kind
                || asked.kind.is_investigation() && request.kind.is_investigation())
                && asked.order_id == request.order_id
                && asked.tracking_number == request.tracking_number
                && (request.kind != TicketKind::DeliveryTime || asked.note == request.note)
        };
        let mut open = self.tickets.iter().filter(|ticket| ticket.state.is_open());
        open.find(|ticket| same(&ticket.terms.request))
            .map_or(Ok(()), |t| Err(already_asked(t)))
    }
}
