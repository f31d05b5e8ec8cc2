package dev.datamart.parquet;

import io.airlift.compress.zstd.ZstdCompressor;
import io.airlift.compress.zstd.ZstdDecompressor;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.compression.CompressionCodecFactory;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;

/** The one codec of our own files. The library's needs native code. */
final class Zstd implements CompressionCodecFactory {
    @Override
    public BytesInputCompressor getCompressor(CompressionCodecName codec) {
        ZstdCompressor zstd = new ZstdCompressor();
        return new BytesInputCompressor() {
            @Override
            public BytesInput compress(BytesInput page) throws IOException {
                byte[] plain = page.toInputStream().readAllBytes();
                byte[] packed = new byte[zstd.maxCompressedLength(plain.length)];
                return BytesInput.from(packed, 0, zstd.compress(plain, 0, plain.length, packed, 0, packed.length));
            }

            @Override
            public CompressionCodecName getCodecName() {
                return CompressionCodecName.ZSTD;
            }

            @Override
            public void release() {}
        };
    }

    @Override
    public BytesInputDecompressor getDecompressor(CompressionCodecName codec) {
        ZstdDecompressor zstd = new ZstdDecompressor();
        return new BytesInputDecompressor() {
            @Override
            public BytesInput decompress(BytesInput page, int size) throws IOException {
                byte[] packed = page.toInputStream().readAllBytes();
                byte[] plain = new byte[size];
                return BytesInput.from(plain, 0, zstd.decompress(packed, 0, packed.length, plain, 0, size));
            }

            @Override
            public void decompress(ByteBuffer input, int packedSize, ByteBuffer output, int size) {
                throw new UnsupportedOperationException("pages are read into the heap");
            }

            @Override
            public void release() {}
        };
    }

    @Override
    public void release() {}
}
