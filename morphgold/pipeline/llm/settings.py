"""`[verify]`."""

from pydantic import ValidationError

from morphgold.errors import MorphgoldError, explain
from morphgold.pipeline.sections import Section
from morphgold.verify.llm.options import Options


class VerifyPart(Section):
    verify: Options = Options()

    def verify_options(self, **given: object) -> Options:
        """`[verify]` with a command's options on top. Prices belong to the model beside them."""
        changes = {name: value for name, value in given.items() if value is not None}
        stored = self.verify.model_dump()
        if changes.get("model", self.verify.model) != self.verify.model:
            stored |= {"input_price": None, "output_price": None}
        try:
            return Options.model_validate(stored | changes)
        except ValidationError as error:
            raise MorphgoldError(explain(error)) from error
