//! Keeps the prices that are for single customers from viewers.

use std::collections::BTreeSet;

use galley_editing::edits::RowId;
use galley_model::PriceList;

use crate::web::{Answer, Call, Role};

/// The price lists that a user may not see.
pub struct HiddenLists(BTreeSet<PriceList>);

impl HiddenLists {
    pub fn of(call: &Call) -> Answer<Self> {
        if call.can(Role::Editor) {
            return Ok(Self(BTreeSet::new()));
        }
        Ok(Self(galley_pricing::private_lists(&call.store()?.read()?, &call.project()?.settings)?))
    }

    pub fn has(&self, list: &PriceList) -> bool {
        self.0.contains(list)
    }

    pub fn shows(&self, row: &RowId) -> bool {
        row.price().and_then(|price| price.list.as_ref()).is_none_or(|list| !self.has(list))
    }
}
