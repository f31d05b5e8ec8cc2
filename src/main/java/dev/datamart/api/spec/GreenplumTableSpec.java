package dev.datamart.api.spec;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.datamart.api.validation.ApiObject;
import dev.datamart.api.validation.Limits;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import org.jspecify.annotations.Nullable;

/** How Greenplum 7 stores a table: append-optimised, in place of the heap. */
@ApiObject
public record GreenplumTableSpec(
        @Required @Size(max = Limits.WORD) @JsonPropertyDescription("row or column.") @Nullable
        String storage,

        @Size(max = Limits.WORD)
        @JsonPropertyDescription("none, zlib, zstd, or for columns rle_type. Default: none.")
        @Nullable
        String compression,

        @Min(1)
        @Max(19)
        @JsonPropertyDescription("From 1 to 9 for zlib, 19 for zstd, and 4 for rle_type. Default: 1.")
        @Nullable
        Long compressionLevel) {}
