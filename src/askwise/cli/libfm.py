from typer import Context

from askwise.libfm.flags import USAGE, parse
lazy from askwise.libfm.run import run

# libFM's flags are not of the usual form, so they pass through unparsed.
AS_GIVEN = {"allow_extra_args": True, "ignore_unknown_options": True, "help_option_names": []}


def libfm(context: Context) -> None:
    """Fit and predict with libFM's flags and files."""
    if not context.args or {"-help", "--help"} & set(context.args):
        print(USAGE)
        return
    flags = parse(context.args)
    run(flags, lambda line: print(line, flush=True))
