"""A log that cannot hold checked text: any exception's message, or any library's, might quote it."""

import logging
import traceback


class WithoutText(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        if record.name.startswith("localfact."):
            message = record.getMessage()
        else:
            message = f"A message from {record.name} ({record.filename}, line {record.lineno}) is withheld."
        lines = [f"{self.formatTime(record)} {record.levelname} {message}"]
        if record.exc_info and (error := record.exc_info[1]):
            frames = traceback.extract_tb(error.__traceback__)
            lines += [f"  {frame.filename}, line {frame.lineno}, in {frame.name}" for frame in frames]
            lines.append(f"  {type(error).__name__}")
        return "\n".join(lines)


def keep_text_out_of_logs() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(WithoutText())
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
    for logger in list(logging.root.manager.loggerDict.values()):
        if isinstance(logger, logging.Logger):  # some libraries bring a handler of their own
            logger.handlers.clear()
            logger.propagate = True
