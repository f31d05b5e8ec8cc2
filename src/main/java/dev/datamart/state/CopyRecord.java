package dev.datamart.state;

/**
 * How a table got its first rows from another.
 *
 * @param source that one's kind and name
 * @param cn the last commit of it that the copy has
 * @param historyFrom the earliest cn about which the copy got every version; 0 if it got all
 */
public record CopyRecord(String source, long cn, long historyFrom) {}
