"""The command `cpsolve models`, which lists and prints the models."""

import click


@click.command("models")
@click.argument("name", required=False)
def command(name: str | None) -> None:
    """List the models, or print the source of one to copy and edit."""
    from cpsolve.engine import catalog

    if name:
        click.echo(catalog.source(name), nl=False)
        return
    for model in (*catalog.NAMES, catalog.STATIONS):
        headline = catalog.source(model).splitlines()[0].strip('"')
        click.echo(f"{model}  {headline}")
