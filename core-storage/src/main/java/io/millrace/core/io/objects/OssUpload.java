package io.millrace.core.io.objects;

import com.aliyun.oss.OSS;
import com.aliyun.oss.model.AbortMultipartUploadRequest;
import com.aliyun.oss.model.CompleteMultipartUploadRequest;
import com.aliyun.oss.model.InitiateMultipartUploadRequest;
import com.aliyun.oss.model.PartETag;
import com.aliyun.oss.model.UploadPartRequest;
import io.millrace.core.runtime.Retry;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes an OSS object: in one request if it is small, and else in parts. The connector's stream
 * probes first, and cannot be aborted.
 */
final class OssUpload extends Upload {
  private static final Logger LOG = LoggerFactory.getLogger(OssUpload.class);
  private static final int PART_BYTES = 8 << 20;

  private final OssStore store;
  private final OSS client;
  private final String bucket;
  private final String key;
  private final ByteArrayOutputStream pending = new ByteArrayOutputStream();
  private final List<PartETag> parts = new ArrayList<>();
  private final String writer = UUID.randomUUID().toString();
  private @Nullable String uploadId;

  OssUpload(OssStore store, OSS client, String bucket, String key) {
    this.store = store;
    this.client = client;
    this.bucket = bucket;
    this.key = key;
  }

  @Override
  void append(byte[] bytes, int offset, int count) throws IOException {
    for (int done = 0; done < count; ) {
      if (pending.size() == PART_BYTES) {
        sendPart();
      }
      int taken = Math.min(count - done, PART_BYTES - pending.size());
      pending.write(bytes, offset + done, taken);
      done += taken;
    }
  }

  @Override
  void complete() throws IOException {
    if (uploadId == null) {
      store.run(() -> store.put(key, pending.toByteArray()));
      return;
    }
    sendPart();
    CompleteMultipartUploadRequest request =
        new CompleteMultipartUploadRequest(bucket, key, uploadId, parts);
    try {
      send(() -> client.completeMultipartUpload(request));
    } catch (IOException e) {
      // After a lost reply the upload is unknown to the store, since it has become the object.
      if (store
          .call(() -> store.head(key))
          .filter(stored -> writer.equals(stored.writer()))
          .isEmpty()) {
        throw e;
      }
    }
  }

  @Override
  void abort() {
    if (uploadId != null) {
      AbortMultipartUploadRequest request = new AbortMultipartUploadRequest(bucket, key, uploadId);
      try {
        OssStore.send(() -> client.abortMultipartUpload(request));
      } catch (IOException e) {
        LOG.warn("Could not discard the uploaded parts of {}", key, e);
      }
    }
  }

  private void sendPart() throws IOException {
    if (uploadId == null) {
      InitiateMultipartUploadRequest request =
          new InitiateMultipartUploadRequest(bucket, key, store.signed(writer));
      uploadId = send(() -> client.initiateMultipartUpload(request)).getUploadId();
    }
    byte[] part = pending.toByteArray();
    int number = parts.size() + 1;
    parts.add(
        send(() ->
                client.uploadPart(
                    new UploadPartRequest(
                        bucket,
                        key,
                        uploadId,
                        number,
                        new ByteArrayInputStream(part),
                        part.length)))
            .getPartETag());
    pending.reset();
  }

  private <T> T send(Retry.Work<T, IOException> request) throws IOException {
    return store.call(() -> OssStore.send(request));
  }
}
