package dev.jointly.cli;

import java.io.PrintWriter;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * A command's answer in both forms. Only the one that is asked for is ever made.
 *
 * @param failure why what is printed is not the answer that was asked for, for standard error
 */
record Reply(
    Status status, Consumer<PrintWriter> text, Consumer<Json> json, Optional<String> failure) {
  Reply(Status status, Consumer<PrintWriter> text, Consumer<Json> json) {
    this(status, text, json, Optional.empty());
  }
}
