"""Errors that stop a command, by whose fault they are. A student's failure is a result, never an error."""


class AutograderError(Exception):
    """Something that the user can put right. The message names the cause and the way out."""


class AssignmentError(AutograderError):
    """A fault in an assignment's config, tests or reference."""


class InputError(AutograderError):
    """A fault in what staff handed us: a download, a roster, a file of marks, an option."""


class HostError(AutograderError):
    """This machine lacks something: a protection, a package, room on the disk."""


class WorkerFault(AutograderError):
    """A worker died, or our own code raised in it."""


class Unreadable(Exception):
    """One submission cannot be read. It becomes that student's result, so the message is for them."""
