//! The token of one link. It is looked up for each request, since a link may outlive any one token.

use std::sync::Arc;

use http::header::{AUTHORIZATION, WWW_AUTHENTICATE};
use http::{HeaderValue, StatusCode};
use parking_lot::Mutex;

use super::{Credentials, Token, TokenRequest, dpop};
use crate::catalog::Telltale;
use crate::outbound::{Reach, Request, Response, SendError};
use crate::sources::Failure;

pub struct Credential {
    credentials: Arc<Credentials>,
    request: TokenRequest,
    /// The latest token that was used, and the one before it. Either may show in a reply.
    used: Mutex<[Option<Arc<Token>>; 2]>,
}

impl Credential {
    pub fn new(credentials: Arc<Credentials>, request: TokenRequest) -> Self {
        Self { credentials, request, used: Mutex::default() }
    }

    pub fn telltales(&self) -> Vec<Telltale> {
        self.used.lock().iter().flatten().flat_map(|token| token.telltales.iter().cloned()).collect()
    }

    /// Makes sure that there is a token to send.
    pub async fn prepare(&self) -> Result<(), Failure> {
        self.token().await.map(drop)
    }

    /// Sends a request with the token, and follows its redirects. The outer error is for want of a token.
    pub async fn send(&self, mut request: Request) -> Result<Result<Response, SendError>, Failure> {
        let (outbound, mut token, mut failure) = (&self.credentials.outbound, self.token().await?, None);
        // A redirect to another origin drops every header, and so this mark that the token may go along.
        request.headers.insert(AUTHORIZATION, HeaderValue::from_static(""));
        let hop = async |request: &Request, reach| {
            if !request.headers.contains_key(AUTHORIZATION) {
                return outbound.send_once(request.clone(), reach).await;
            }
            let response = self.present(&token, request, reach).await?;
            if response.status() != StatusCode::UNAUTHORIZED {
                return Ok(response);
            }
            match Box::pin(self.renew(Some(token.clone()))).await {
                Ok(renewed) => {
                    token = renewed;
                    Box::pin(self.present(&token, request, reach)).await
                }
                Err(lack) => {
                    failure = Some(lack);
                    Ok(response)
                }
            }
        };
        let sent = crate::outbound::follow_redirects(request, self.request.resource.reach(), hop).await;
        failure.map_or(Ok(sent), Err)
    }

    /// One request, which is sent a second time if the resource wants its nonce in the proof.
    async fn present(&self, token: &Token, request: &Request, reach: Reach) -> Result<Response, SendError> {
        let mut may_repeat = token.prover.is_some();
        loop {
            let mut request = request.clone();
            token.authorize(&mut request).map_err(|error| SendError::Unreachable(error.public_message()))?;
            let response = self.credentials.outbound.send_once(request, reach).await?;
            token.prover.iter().for_each(|prover| prover.learn_nonce(response.headers()));
            if !(std::mem::take(&mut may_repeat) && wants_nonce(&response)) {
                return Ok(response);
            }
        }
    }

    async fn token(&self) -> Result<Arc<Token>, Failure> {
        match self.credentials.kept(&self.request).await? {
            Some(token) => Ok(self.note_use(token)),
            None => Box::pin(self.renew(None)).await,
        }
    }

    async fn renew(&self, refused: Option<Arc<Token>>) -> Result<Arc<Token>, Failure> {
        let resource = &self.request.resource;
        let renewal =
            tokio::time::timeout(resource.timeout(), self.credentials.renew(&self.request, refused));
        let late = |_| Failure::upstream(format!("No token for {} came in time. Try again.", resource.name));
        Ok(self.note_use(renewal.await.map_err(late)??))
    }

    fn note_use(&self, token: Arc<Token>) -> Arc<Token> {
        let [latest, before] = &mut *self.used.lock();
        if !latest.as_ref().is_some_and(|latest| Arc::ptr_eq(latest, &token)) {
            *before = latest.replace(token.clone());
        }
        token
    }
}

fn wants_nonce(response: &Response) -> bool {
    let mut challenges = response.headers().get_all(WWW_AUTHENTICATE).iter();
    response.status() == StatusCode::UNAUTHORIZED
        && challenges.any(|challenge| challenge.to_str().is_ok_and(|text| text.contains(dpop::USE_NONCE)))
}
