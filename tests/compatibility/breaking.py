"""What in a new OpenAPI schema would break a client that was written for an old one."""

METHODS = ("get", "put", "post", "patch", "delete")
LOWER_LIMITS, UPPER_LIMITS = ("minimum", "minLength", "minItems"), ("maximum", "maxLength", "maxItems")


def breaking_changes(old, new):
    return sorted(set(_Comparison(old, new).routes()))


class _Comparison:
    def __init__(self, old, new):
        self.old, self.new = old, new

    def routes(self):
        for path, operations in self.old["paths"].items():
            for method in operations.keys() & METHODS:
                where = f"{method.upper()} {path}"
                if after := self.new["paths"].get(path, {}).get(method):
                    yield from self.parameters(where, operations[method], after)
                    yield from self.bodies(where, operations[method], after)
                else:
                    yield f"{where}: removed"

    def parameters(self, where, before, after):
        old, new = (
            {(each["in"], each["name"]): each for each in side.get("parameters", [])} for side in (before, after)
        )
        for key in old.keys() | new.keys():
            place = f"{where} parameter {key[1]}"
            if key not in new:
                yield f"{place}: removed"
                continue
            if new[key].get("required") and not old.get(key, {}).get("required"):
                yield f"{place}: newly required"
            if key in old:
                yield from self.values(place, old[key]["schema"], new[key]["schema"], True)

    def bodies(self, where, before, after):
        old, new = before.get("requestBody", {}), after.get("requestBody", {})
        if new.get("required") and not old.get("required"):
            yield f"{where} request: newly required"
        yield from self.content(f"{where} request", old, new, True)
        for status, answer in before["responses"].items():
            if status in after["responses"]:
                yield from self.content(f"{where} answer {status}", answer, after["responses"][status], False)
            else:
                yield f"{where} answer {status}: removed"

    def content(self, where, before, after, is_input):
        for media_type, old in before.get("content", {}).items():
            if new := after.get("content", {}).get(media_type):
                yield from self.values(where, old.get("schema", {}), new.get("schema", {}), is_input)
            else:
                yield f"{where}: {media_type} removed"

    def values(self, where, before, after, is_input, above=()):
        # A schema may hold itself.
        if (pair := (id(before), id(after))) in above:
            return
        above = (*above, pair)
        old, new = _resolved(self.old, before), _resolved(self.new, after)
        if _choices(old) != [old] or _choices(new) != [new]:
            # All that was sent must still be taken, and all that comes back must have been expected.
            senders, takers = (_choices(old), _choices(new)) if is_input else (_choices(new), _choices(old))
            for sent in senders:
                pairs = [(sent, taker) if is_input else (taker, sent) for taker in takers]
                yield from min((list(self.values(where, *each, is_input, above)) for each in pairs), key=len)
            return
        yield from (f"{where}: {change}" for change in _changes(old, new, is_input))
        for name, inner in old.get("properties", {}).items():
            if name in new.get("properties", {}):
                yield from self.values(f"{where}.{name}", inner, new["properties"][name], is_input, above)
            else:
                yield f"{where}.{name}: removed"
        for part in ("items", "additionalProperties"):
            if isinstance(old.get(part), dict) and isinstance(new.get(part, {}), dict):
                yield from self.values(f"{where}[]", old[part], new.get(part, {}), is_input, above)


def _changes(old, new, is_input):
    sender, taker = (old, new) if is_input else (new, old)
    for trait in ("type", "format"):
        if trait in taker and taker[trait] != sender.get(trait):
            yield f"{trait} changed from {old.get(trait)} to {new.get(trait)}"
    if "enum" in new:
        yield from (f"value {value} removed" for value in old.get("enum", []) if value not in new["enum"])
    if sender.get("nullable") and not taker.get("nullable") and "type" in taker:
        yield "no longer takes null" if is_input else "may now be null"
    for name in set(taker.get("required", [])) - set(sender.get("required", [])):
        if is_input or name in new.get("properties", {}):
            yield f"{name} newly required" if is_input else f"{name} may now be missing"
    if is_input:
        narrowed = [
            limit for limit in ("enum", "pattern", *LOWER_LIMITS, *UPPER_LIMITS) if limit in new.keys() - old.keys()
        ]
        narrowed += [limit for limit in LOWER_LIMITS if limit in old and new.get(limit, old[limit]) > old[limit]]
        narrowed += [limit for limit in UPPER_LIMITS if limit in old and new.get(limit, old[limit]) < old[limit]]
        yield from (f"{limit} narrowed" for limit in narrowed)


def _resolved(document, schema):
    if "$ref" in schema:
        return document["components"]["schemas"][schema["$ref"].rpartition("/")[2]]
    merged = {key: value for key, value in schema.items() if key != "allOf"}
    for part in schema.get("allOf", []):
        merged = {**_resolved(document, part), **merged}
    return merged


def _choices(schema):
    return schema.get("oneOf") or schema.get("anyOf") or [schema]
