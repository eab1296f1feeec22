//! Finds out whether several SKUs can share one printed price.

use std::collections::BTreeMap;

use galley_model::{Text, lock};
use galley_resolve::SharedPrices;
use serde::{Deserialize, Serialize};

use super::{PriceList, Prices};

/// Each group of SKUs that has been asked about, with the position of the one whose price stands for all.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct CommonPrices(BTreeMap<Vec<Text>, Option<usize>>);

impl CommonPrices {
    pub fn hold_for(&self, prices: &Prices) -> bool {
        self.0.iter().all(|(skus, position)| prices.find_common(skus) == *position)
    }

    /// Whether each price that stands for several SKUs is right for all of them in `list` too.
    pub fn hold_in(&self, prices: &Prices, list: &PriceList) -> bool {
        self.0.iter().filter_map(|(skus, position)| Some((skus, &skus[(*position)?]))).all(|(skus, shown)| {
            let shown = prices.text_of(shown, list);
            let mut texts = skus.iter().map(|sku| prices.text_of(sku, list));
            texts.all(|text| text == shown || text.is_some_and(|text| text.is_restricted()))
        })
    }
}

impl SharedPrices for Prices {
    fn common<'s>(&self, skus: &[&'s str]) -> Option<&'s str> {
        let group = Vec::from_iter(skus.iter().copied().map(Text::from));
        let position = self.find_common(&group);
        lock(&self.common).0.insert(group, position);
        position.map(|position| skus[position])
    }
}

impl Prices {
    fn find_common(&self, skus: &[Text]) -> Option<usize> {
        let mut can_stand = vec![true; skus.len()];
        for list in self.lists.iter().flatten() {
            let texts = skus.iter().map(|sku| self.text_of(sku, list)).collect::<Option<Vec<_>>>()?;
            let Some(sold) = texts.iter().find(|text| !text.is_restricted()) else { continue };
            for (text, can_stand) in texts.iter().zip(&mut can_stand) {
                if text.is_restricted() {
                    *can_stand = false;
                } else if text != sold {
                    return None;
                }
            }
        }
        can_stand.iter().position(|can_stand| *can_stand)
    }
}
