"""A PMML 4.4 Scorecard: a characteristic for each item, over derived fields for the card's other steps."""

from collections.abc import Sequence
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement
from xml.sax.saxutils import quoteattr

from scoring.card import Card
from scoring.formats import form
from scoring.formats.edition import version_name
from scoring.formats.names import unused
from scoring.formats.plan import Plan
from scoring.formats.printer import Printer, digits
from scoring.program import Program, compile_card, tree
from scoring.program.fields import Field

_FUNCTIONS = {"<": "lessThan", "<=": "lessOrEqual", ">": "greaterThan", ">=": "greaterOrEqual", "=": "equal"}
_DOUBLE = {"optype": "continuous", "dataType": "double"}
_STRING = {"optype": "categorical", "dataType": "string"}
_BOOLEAN = {"optype": "categorical", "dataType": "boolean"}


def write(card: Card) -> bytes:
    form.refuse_text(card, "PMML engines do not agree on how to search one")
    program = compile_card(card)
    steps, wanted = dict(program.steps), ["complete"]
    for key, branches in program.branches.items():
        for at, branch in enumerate(branches):
            if not isinstance(branch.holds, tree.Chosen):
                steps[f"earns:{key}#{at}"] = branch.holds
            if branch.amount:
                steps[f"amount:{key}#{at}"] = branch.times(branch.points)
    wanted += [name for name in steps if name.startswith(("earns:", "amount:", "flag:"))]
    plan = Plan(steps, wanted, inline=1)
    printer = Expression(program, plan)

    root = Element("PMML", xmlns="http://www.dmg.org/PMML-4_4", version="4.4")
    header = SubElement(root, "Header", description=form.introduction(card), modelVersion=version_name(card))
    SubElement(header, "Application", name="Weighin")
    for heading, text in form.small_print(card):
        SubElement(header, "Annotation").text = f"{heading}: {text}"
    dictionary = SubElement(root, "DataDictionary")
    dictionary.extend(map(_data_field, program.fields.values()))
    SubElement(dictionary, "DataField", _DOUBLE, name=printer.names["target"])
    root.append(_scorecard(program, plan, printer))
    ElementTree.indent(root, " ")
    return ElementTree.tostring(root, encoding="utf-8", xml_declaration=True)


class Expression(Printer):
    """Prints XML. A missing argument makes a function's value missing, so every field is tested first."""

    def __init__(self, program: Program, plan: Plan) -> None:
        taken = set(program.fields)
        results = ("total", "score", "band", "risk", "estimate", "points", "target")
        self.names = {name: unused(name, taken) for name in (*results, *plan.steps)}

    def call(self, function: str, *arguments: str) -> str:
        return f"<Apply function={quoteattr(function)}>{''.join(arguments)}</Apply>"

    def number(self, value: float) -> str:
        return f'<Constant dataType="double">{digits(value)}</Constant>'

    def ref(self, step: str) -> str:
        return _field(self.names[step])

    def filled(self, field: str) -> str:
        return self.call("isNotMissing", _field(field))

    def entered(self, field: str) -> str:
        return self.choose(self.filled(field), _field(field), self.number(0))

    def chosen(self, field: str, codes: Sequence[str]) -> str:
        # Codes go in attributes: PMML4S keeps only the end of a constant that holds "&" or "]".
        named = f'field={quoteattr(field)} mapMissingTo="0"'
        picked = [f"<NormDiscrete {named} value={quoteattr(code)}/>" for code in codes]
        return self.operation(">", [self.operation("+", picked), self.number(0)])

    def operation(self, sign: str, parts: Sequence[str]) -> str:
        function = "sum" if sign == "+" and len(parts) > 2 else _FUNCTIONS.get(sign, sign)
        return self.call(function, *parts) if len(parts) > 1 else parts[0]

    def nearest(self, value: str, places: int) -> str:
        # PMML's own `round` and `floor` give integers of 32 bits in some engines; `rint` keeps a double.
        scale = self.number(10.0**places)
        return self.call("/", self.call("rint", self.call("*", value, scale)), scale)


def _field(name: str) -> str:
    return f"<FieldRef field={quoteattr(name)}/>"


def _data_field(field: Field) -> Element:
    kind = _DOUBLE if field.kind == "number" else _STRING
    element = Element("DataField", {"name": field.name, "displayName": form.field_label(field), **kind})
    for option in field.options:
        SubElement(element, "Value", value=option.code, displayValue=option.label)
    return element


def _holding(parent: Element, tag: str, name: str, kind: dict[str, str], expression: str) -> None:
    SubElement(parent, tag, {"name": name, **kind}).append(ElementTree.fromstring(expression))


def _scorecard(program: Program, plan: Plan, printer: Expression) -> Element:
    card = program.card
    model = Element(
        "Scorecard",
        modelName=card.title,
        functionName="regression",
        initialScore=digits(card.start),
        useReasonCodes="false",
    )
    schema = SubElement(model, "MiningSchema")
    for name in program.fields:
        SubElement(schema, "MiningField", name=name)
    SubElement(schema, "MiningField", name=printer.names["target"], usageType="target")
    model.append(_output(program, printer))
    if card.clamp:
        limits = {"min": digits(card.clamp[0]), "max": digits(card.clamp[1])}
        SubElement(SubElement(model, "Targets"), "Target", limits, field=printer.names["target"])
    derived = SubElement(model, "LocalTransformations")
    for name, node in plan.steps.items():
        kind = _BOOLEAN if name in plan.truths else _DOUBLE
        _holding(derived, "DerivedField", printer.names[name], kind, printer(node))
    characteristics = SubElement(model, "Characteristics")
    # No attribute of this one matches an incomplete case, which therefore gets no score.
    guard = SubElement(characteristics, "Characteristic", name=printer.names["complete"])
    SubElement(guard, "Attribute", partialScore="0").append(_equal(printer.names["complete"], "true"))
    characteristics.extend(
        _characteristic(program, item.key, printer) for item in card.items if item.is_scored
    )
    return model


def _equal(field: str, value: str) -> Element:
    return Element("SimplePredicate", field=field, operator="equal", value=value)


def _characteristic(program: Program, key: str, printer: Expression) -> Element:
    element = Element("Characteristic", name=f"points:{key}")
    for at, branch in enumerate(program.branches[key]):
        attribute = SubElement(
            element, "Attribute", {} if branch.amount else {"partialScore": digits(branch.points)}
        )
        if isinstance(branch.holds, tree.Chosen):
            attribute.append(_equal(branch.holds.field, branch.holds.codes[0]))
        else:
            attribute.append(_equal(printer.names[f"earns:{key}#{at}"], "true"))
        if branch.amount:
            amount = ElementTree.fromstring(printer.ref(f"amount:{key}#{at}"))
            SubElement(attribute, "ComplexPartialScore").append(amount)
    SubElement(SubElement(element, "Attribute", partialScore="0"), "True")
    return element


def _output(program: Program, printer: Expression) -> Element:
    output = Element("Output")
    SubElement(output, "OutputField", _DOUBLE, name=printer.names["points"], feature="predictedValue")

    def add(name: str, kind: dict[str, str], expression: str) -> None:
        _holding(output, "OutputField", name, kind | {"feature": "transformedValue"}, expression)

    add(printer.names["total"], _DOUBLE, printer.round(printer.ref("points"), program.places))
    for step in ("score", "risk", "estimate"):
        if step in program.steps:
            add(printer.names[step], _DOUBLE, printer(program.steps[step]))
    if len(program.card.bands) > 1:
        add(printer.names["band"], _STRING, _banding(program.card, printer.names["total"]))
    for at, flag in enumerate(program.card.flags):
        add(f"flag#{at}", _BOOLEAN | {"displayName": form.flag_text(flag)}, printer.ref(f"flag:{at}"))
    return output


def _banding(card: Card, total: str) -> str:
    bins = Element("Discretize", field=total)
    for before, band in zip([None, *card.bands], card.bands, strict=False):
        closure = "closed" if before and before.below is not None else "open"
        interval = {"closure": closure + ("Open" if band.up_to is None else "Closed")}
        if before:
            interval["leftMargin"] = digits(before.edge or 0)
        if band.edge is not None:
            interval["rightMargin"] = digits(band.edge)
        SubElement(SubElement(bins, "DiscretizeBin", binValue=band.label), "Interval", interval)
    return ElementTree.tostring(bins, encoding="unicode")
