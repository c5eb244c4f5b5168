"""The errors that ocrtrain raises on purpose. Each message gives the file, cause and fix."""


class OcrtrainError(Exception):
    """Base of every expected failure. The command line prints it and exits with status 1."""


class UsageError(OcrtrainError):
    """Options that are out of range or contradict each other (status 2)."""


class OptionError(UsageError, TypeError):
    """A keyword argument that does not exist, or has the wrong type."""


class SpecError(UsageError):
    """A network spec that cannot be parsed or built."""


class FileAccessError(OcrtrainError):
    """A file that the operating system would not let us read or write."""


class ChangedOnDiskError(OcrtrainError):
    """A file that someone else changed between our reading and our writing it."""


class FormatError(OcrtrainError):
    """A file that is empty, cut short, damaged or of the wrong kind."""


class MismatchError(FormatError):
    """Parts that are each sound but do not belong together."""


class NewerFormatError(FormatError):
    """A sound file that only a later release can read."""


class DataError(OcrtrainError):
    """Lines, text or fonts that cannot be used."""


class TesseractError(OcrtrainError):
    """The `tesseract` program is missing, failed or did not finish."""


class TrainingError(OcrtrainError):
    """A run that cannot start or go on. Its last checkpoint is intact."""
