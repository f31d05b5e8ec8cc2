package dev.datamart.spi.data;

import java.nio.channels.FileChannel;
import java.util.List;
import java.util.Optional;

/** The objects below one prefix of a bucket. Keys are relative to that prefix. */
public interface ObjectStore {
    /** An object as a listing shows it. */
    record Entry(String key, long bytes) {}

    /** A small object, with the tag that changes whenever its content does. */
    record Document(String text, String tag) {}

    /** Returns the address of a key, such as {@code s3://bucket/prefix/key}. */
    String url(String key);

    /** Returns the objects whose keys start so, in the order of their keys. */
    List<Entry> list(String start);

    Optional<Document> read(String key);

    /** Writes a document if it still has that tag, or without one if it is still missing. Returns whether it did. */
    boolean replace(String key, Optional<String> tag, String text);

    /** Fills an empty file with an object. Returns false if there is none. */
    boolean download(String key, FileChannel file);

    /** Stores all of a file, or nothing. */
    void upload(String key, FileChannel file);

    /** As {@link #list}, with the keys too of which the bucket keeps only former versions. */
    List<String> keysEverUsed(String start);

    /** Deletes an object for good, with any versions that the bucket keeps of it. A missing one is no failure. */
    void purge(String key);
}
