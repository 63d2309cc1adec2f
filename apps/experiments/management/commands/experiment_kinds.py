from typing import Any

from apps.experiments.experiment import kinds
from dancesite import command
from dancesite.template_filters import option_value


class Command(command.Command):
    help = "List the kinds of experiment, with their options and defaults."
    migrates_first = False

    def handle(self, **options: Any) -> None:
        for kind, experiment in kinds().items():
            self.stdout.write(f"{kind}: {experiment.question}")
            for option in experiment.options_form.describe():
                choices = f" ({', '.join(option['choices'])})" if option["choices"] else ""
                self.stdout.write(f"  {option['name']}={option_value(option['default'])}{choices}")
                self.stdout.write(f"      {option['help']}")
