/** Self-contained HTML pages of checks, margins, repairs and fits. */
module dev.jointly.report {
  requires transitive dev.jointly;
  requires org.jsoup;

  exports dev.jointly.report;
}
