//! The sample API's books: made-up expenses, dated back from today.

use std::collections::BTreeMap;

use chrono::{Days, NaiveDate, Utc};
use serde::{Deserialize, Serialize};

const FIRST_ID: u32 = 1001;
const MAX_EXPENSES: usize = 10_000;

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Expense {
    pub id: u32,
    pub date: NaiveDate,
    pub merchant: String,
    pub amount: f64,
    pub category: String,
    pub team: String,
    pub note: String,
    pub status: String,
    pub submitted_by: String,
    pub card: String,
    pub flag: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct NewExpense {
    merchant: String,
    amount: f64,
    category: String,
    team: String,
    date: Option<NaiveDate>,
    #[serde(default)]
    note: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Sample {
    days_ago: u64,
    merchant: String,
    amount: f64,
    category: String,
    team: String,
    note: String,
    status: String,
}

#[derive(Deserialize)]
pub struct Filter {
    month: Option<String>,
    status: Option<String>,
    category: Option<String>,
    team: Option<String>,
}

pub struct Books {
    pub expenses: BTreeMap<u32, Expense>,
    next_id: u32,
}

impl Books {
    pub fn with_samples() -> anyhow::Result<Self> {
        let mut books = Self { expenses: BTreeMap::new(), next_id: FIRST_ID };
        for sample in serde_json::from_str::<Vec<Sample>>(&crate::assets::text("demo/expenses.json")?)? {
            let Sample { days_ago, merchant, amount, category, team, note, status } = sample;
            let date = Some(Utc::now().date_naive() - Days::new(days_ago));
            if let Some(expense) = books.add(NewExpense { merchant, amount, category, team, date, note }) {
                expense.status = status;
            }
        }
        Ok(books)
    }

    /// None once the books are full.
    pub fn add(&mut self, new: NewExpense) -> Option<&mut Expense> {
        let NewExpense { merchant, amount, category, team, date, note } = new;
        if self.expenses.len() >= MAX_EXPENSES {
            return None;
        }
        let id = self.next_id;
        self.next_id += 1;
        Some(self.expenses.entry(id).or_insert(Expense {
            id,
            date: date.unwrap_or_else(|| Utc::now().date_naive()),
            merchant,
            amount,
            category,
            note,
            status: "pending".into(),
            submitted_by: format!("{team}@example.com"),
            // The card networks' published test numbers.
            card: if team == "sales" { "5555 5555 5555 4444" } else { "4242 4242 4242 4242" }.into(),
            team,
            flag: None,
        }))
    }

    /// Newest first.
    pub fn matching(&self, filter: &Filter) -> Vec<&Expense> {
        let is =
            |wanted: &Option<String>, actual: &str| wanted.as_ref().is_none_or(|wanted| wanted == actual);
        let matches = |expense: &&Expense| {
            filter.month.as_ref().is_none_or(|month| expense.date.to_string().starts_with(month))
                && is(&filter.status, &expense.status)
                && is(&filter.category, &expense.category)
                && is(&filter.team, &expense.team)
        };
        let mut found: Vec<&Expense> = self.expenses.values().filter(matches).collect();
        found.sort_by_key(|expense| std::cmp::Reverse(expense.date));
        found
    }
}
