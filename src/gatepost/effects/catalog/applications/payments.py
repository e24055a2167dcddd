"""Payments, billing and trading."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Program
from gatepost.effects.handlers.builders.verbs import service, with_flag

PROGRAMS: dict[str, Program] = {
    "stripe": service(
        {
            "listen|logs|samples|config|plugin": Kind.RUN,
            "trigger|fixtures, events resend": with_flag("--live", Kind.REMOTE_CHANGE),  # for test mode
            "invoices create_preview": Kind.READ,
            "post, ... capture|confirm|reverse|accept|process_*|increment_*": Kind.REMOTE_CHANGE,
            "invoices finalize_invoice|mark_uncollectible, quotes finalize_quote": Kind.REMOTE_CHANGE,
        }
    ),
    "braintree square paddle paypal chargebee recurly adyen razorpay lemonsqueezy plaid mollie": service(),
    "longbridge alpaca binance-cli": service({"... buy|sell|withdraw": Kind.REMOTE_CHANGE}),
}
