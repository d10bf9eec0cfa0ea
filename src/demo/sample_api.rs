//! The sample expenses API: an ordinary REST service that wants a key, and knows nothing of Toolgate.

use std::collections::BTreeMap;
use std::net::{SocketAddr, TcpListener};

use actix_web::web::{self, Data, Json, Path, Query};
use actix_web::{HttpResponse, HttpServer, guard};
use anyhow::Context;
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::json;

use super::expenses::{Books, Expense, Filter, NewExpense};

type SharedBooks = Data<Mutex<Books>>;

/// Returns the address that it got.
pub fn start(address: SocketAddr, key: String) -> anyhow::Result<SocketAddr> {
    let books = Data::new(Mutex::new(Books::with_samples()?));
    let description = crate::assets::text("demo/expenses.yaml")?;
    let listener = TcpListener::bind(address).with_context(|| format!("cannot listen on {address}"))?;
    let address = listener.local_addr()?;
    let server = HttpServer::new(move || {
        let (key, description) = (key.clone(), description.clone());
        let has_key = guard::fn_guard(move |request| {
            request.head().headers.get("x-api-key").is_some_and(|sent| *sent == key)
        });
        let api = web::scope("/v1")
            .guard(has_key)
            .service(web::resource("/expenses").get(list).post(create))
            .service(web::resource("/expenses/{id}").get(show).delete(delete))
            .service(web::resource("/expenses/{id}/decision").put(decide))
            .service(web::resource("/expenses/{id}/flag").put(flag))
            .service(web::resource("/summary").get(summarize));
        actix_web::App::new()
            .app_data(books.clone())
            .route("/openapi.yaml", web::get().to(move || std::future::ready(description.clone())))
            .service(api)
            .default_service(web::to(HttpResponse::Unauthorized))
    });
    tokio::spawn(server.workers(1).disable_signals().listen(listener)?.run());
    Ok(address)
}

async fn list(books: SharedBooks, filter: Query<Filter>) -> HttpResponse {
    HttpResponse::Ok().json(json!({ "expenses": books.lock().matching(&filter) }))
}

async fn summarize(books: SharedBooks, filter: Query<Filter>) -> HttpResponse {
    let books = books.lock();
    let expenses = books.matching(&filter);
    let mut cents_by_category: BTreeMap<&str, f64> = BTreeMap::new();
    for expense in &expenses {
        *cents_by_category.entry(&expense.category).or_default() += (expense.amount * 100.0).round();
    }
    let total = cents_by_category.values().fold(0.0, |sum, cents| sum + cents) / 100.0;
    let by_category: BTreeMap<_, _> =
        cents_by_category.into_iter().map(|(category, cents)| (category, cents / 100.0)).collect();
    HttpResponse::Ok().json(json!({ "count": expenses.len(), "total": total, "byCategory": by_category }))
}

async fn create(books: SharedBooks, new: Json<NewExpense>) -> HttpResponse {
    match books.lock().add(new.into_inner()) {
        Some(expense) => HttpResponse::Created().json(expense),
        None => HttpResponse::InsufficientStorage().json(json!({ "message": "The books are full." })),
    }
}

async fn show(books: SharedBooks, id: Path<u32>) -> HttpResponse {
    change(&books, *id, |_| {})
}

async fn delete(books: SharedBooks, id: Path<u32>) -> HttpResponse {
    books.lock().expenses.remove(&id).map_or_else(no_such_expense, |_| HttpResponse::NoContent().finish())
}

#[derive(Deserialize)]
struct Decision {
    status: String,
}

async fn decide(books: SharedBooks, id: Path<u32>, decision: Json<Decision>) -> HttpResponse {
    change(&books, *id, |expense| expense.status = decision.into_inner().status)
}

#[derive(Deserialize)]
struct Flag {
    reason: String,
}

async fn flag(books: SharedBooks, id: Path<u32>, flag: Json<Flag>) -> HttpResponse {
    change(&books, *id, |expense| expense.flag = Some(flag.into_inner().reason))
}

fn change(books: &SharedBooks, id: u32, change: impl FnOnce(&mut Expense)) -> HttpResponse {
    books.lock().expenses.get_mut(&id).map_or_else(no_such_expense, |expense| {
        change(expense);
        HttpResponse::Ok().json(expense)
    })
}

fn no_such_expense() -> HttpResponse {
    HttpResponse::NotFound().json(json!({ "message": "There is no such expense." }))
}
