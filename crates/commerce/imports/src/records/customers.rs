//! A row for each customer.

use std::collections::HashMap;

use store::ImportedCustomer;

use super::{Reading, Source, address, customer_id, headers, id, one_line};
use crate::{
    ImportError,
    cells::Cells,
    columns::Field,
    sheet::{Remarks, data_rows},
};

const YES: &[&str] = &["yes", "y", "true", "1", "vip", "x", "是", "√"];

pub fn read_customers(
    source: Source,
    reading: &Reading,
    remarks: &mut Remarks,
) -> Result<Vec<ImportedCustomer>, ImportError> {
    let sheets = reading.sheets(source, &headers::CUSTOMERS)?;
    let (mut customers, mut rows) = (Vec::new(), HashMap::new());
    for (table, columns) in &sheets {
        for cells in data_rows(table, columns, remarks) {
            let alone = customer(cells).and_then(|customer| {
                for (what, key) in [("id", &customer.id), ("OpenID", &customer.openid)] {
                    if !key.is_empty()
                        && let Some(row) = rows.insert((what, key.clone()), cells.row.number)
                    {
                        return Err(format!("row {row} has the {what} {key:?} too"));
                    }
                }
                Ok(customer)
            });
            match alone {
                Ok(customer) => customers.push(customer),
                Err(cause) => remarks.faults.push(cells.fault(cause)),
            }
        }
    }
    Ok(customers)
}

fn customer(cells: Cells) -> Result<ImportedCustomer, String> {
    let cell = |fields: &[Field]| cells.first(fields);
    // A row whose id is missing must not pass under its e-mail address.
    let id_fields = [Field::CustomerId, Field::Id];
    let own_id = customer_id(cell, &id_fields)?;
    if own_id.is_empty() || cells.columns.has_any(&id_fields) && cell(&id_fields).is_empty() {
        return Err("it has no customer id".into());
    }
    let name = match [Field::Name, Field::FirstName, Field::LastName].map(|field| cells.get(field))
    {
        ["", first, last] if last.contains(text::is_han) => [last, first].concat(),
        ["", first, last] => [first, last].join(" "),
        [name, ..] => name.into(),
    };
    let vip = match cells.get(Field::Vip) {
        "" => cells.columns.has(Field::Vip).then_some(false),
        _ if cells.denies(Field::Vip) => Some(false),
        flag if YES.contains(&flag.to_lowercase().as_str()) => Some(true),
        flag => return Err(format!("VIP is {flag:?}; write yes or no")),
    };
    Ok(ImportedCustomer {
        id: own_id,
        email: id(cells.get(Field::Email), "e-mail address")?.into(),
        vip,
        address: Some(address(cell, &name)?).filter(|address| !address.line1.is_empty()),
        name: one_line(&name),
        openid: id(cells.get(Field::OpenId), "OpenID")?.into(),
    })
}
