"""Small samples, and validators who work through them without a browser."""

from starlette.testclient import TestClient

from tamperlab.commands.validate_sample import sample_for_validation
from tamperlab.items.item import Item
from tamperlab.tables import write_jsonl
from tamperlab.validation.sample import load_sample
from tamperlab.validation.server import review_app
from tamperlab.validation.store import open_store
from tamperlab.validation.verdicts import Assessment

MARKUP = '<img src=x onerror="window.ran=1"><script>window.ran=1</script>'


def make_items(count, **fields):
    shared = "## Aim\n\nWe compare two optimisers at $\\eta=10^{-3}$.\n\n## Tuning\n\n"
    return [
        Item(
            **{
                "id": f"hidden-id-{n}",
                "paper_id": f"hidden-paper-{n}",
                "context": f"Study {n} claims that the new optimiser converges faster.",
                "original": shared + "Both arms get twenty trials.",
                "tampered": shared + "Only ours gets twenty trials.",
                "flaw": "The baseline is left untuned.",
                "category": "unfair_comparison",
            }
            | fields
        )
        for n in range(count)
    ]


def make_sample(items, out="sample", **options):
    write_jsonl("items.jsonl", items)
    return load_sample(sample_for_validation("items.jsonl", out=out, **options).folder.resolve())


def label_all(sample, verdict):
    """Everybody picks the original, then answers `verdict(validator, item)`; None skips the item."""
    with open_store(sample.folder) as store:
        for validator in sample.plan.validators:
            for case in sample.cases(validator):
                if label := verdict(validator.name, case.item):
                    store.pick(validator.name, validator.source, case.item.id, sounder(case))
                    store.answer(
                        validator.name, case.item.id, Assessment(label=label, reason="harmless_edit")
                    )


def sounder(case):
    return "A" if case.a == case.item.original else "B"


def visitor(sample, name="validator-1"):
    return TestClient(review_app(sample), base_url=f"http://testserver/v/{secret(sample, name)}/")


def secret(sample, name):
    with open_store(sample.folder) as store:
        return store.secrets()[name]
