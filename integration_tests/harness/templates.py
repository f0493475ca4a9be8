"""Jinja with the same results in less time, for dbt and for its stand-in."""

import functools
import hashlib
import marshal
import sys
import uuid
from importlib import metadata
from pathlib import Path
from types import BuiltinFunctionType, FunctionType

import jinja2
from jinja2.runtime import Context
from jinja2.sandbox import SandboxedEnvironment

FOLDER = Path(__file__).with_name("__pycache__") / "jinja"
VERSIONS = sys.version, sys.prefix, metadata.version("jinja2"), metadata.version("dbt-core")
VERSIONS += (hashlib.sha1(Path(__file__).with_name("direct.py").read_bytes()).hexdigest(),)
DICT_NAMES = frozenset(dir(dict))


def kept(key, compute, codec=marshal):
    """What `compute()` gives, from a file that is named by a digest of all that it depends on."""
    file = FOLDER / hashlib.sha1(repr((VERSIONS, key)).encode()).hexdigest()
    if file.exists():
        return codec.loads(file.read_bytes())
    value, draft = compute(), FOLDER / uuid.uuid4().hex
    FOLDER.mkdir(parents=True, exist_ok=True)
    draft.write_bytes(codec.dumps(value))
    draft.replace(file)
    return value


def keep_compiled(usual=jinja2.Environment.compile):
    """Keep each template's code on disk, as Python does a module's."""

    def compile_(self, source, *args, **options):
        compute = functools.partial(usual, self, source, *args, **options)
        key = type(self), self.undefined, [*self.extensions], source, args, options
        return kept(key, compute) if isinstance(source, str) else compute()

    jinja2.Environment.compile = compile_


def shorten_lookups(*plain):
    """Answer the commonest cases at once. Instances of `plain` classes take no context."""
    plain = {BuiltinFunctionType, *plain}

    def quick_getattr(usual):
        def getattr_(self, owner, name):
            if type(owner) is dict and name in owner and name not in DICT_NAMES:
                return owner[name]
            return usual(self, owner, name)

        return getattr_

    def call(self, called, /, *args, usual_=Context.call, **options):
        kind = type(called)
        if kind not in plain and (kind is not FunctionType or called.__dict__):
            return usual_(self, called, *args, **options)
        if options:
            options.pop("_loop_vars", None)
            options.pop("_block_vars", None)
        return called(*args, **options)

    def is_safe(self, owner, name, value, usual=SandboxedEnvironment.is_safe_attribute):
        if (key := (type(owner), name)) not in safe:
            safe[key] = usual(self, owner, name, value)
        return safe[key]

    safe, Context.call, SandboxedEnvironment.is_safe_attribute = {}, call, is_safe
    for environment in jinja2.Environment, SandboxedEnvironment:
        environment.getattr = quick_getattr(environment.getattr)
