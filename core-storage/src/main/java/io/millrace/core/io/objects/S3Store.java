package io.millrace.core.io.objects;

import static io.millrace.core.options.CatalogOptions.S3_BULK_DELETES;
import static io.millrace.core.options.CatalogOptions.S3_FIRST_PAUSE;
import static io.millrace.core.options.CatalogOptions.S3_RETRIES;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.millrace.core.runtime.Retry;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.lang3.function.FailableRunnable;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FSDataOutputStreamBuilder;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.s3a.CredentialInitializationException;
import org.apache.hadoop.fs.s3a.S3AFileSystem;
import org.apache.hadoop.fs.s3a.api.RequestFactory;
import org.apache.hadoop.fs.store.audit.AuditSpan;
import org.apache.hadoop.util.ReflectionUtils;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.awscore.AwsRequestOverrideConfiguration;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.core.exception.ApiCallAttemptTimeoutException;
import software.amazon.awssdk.core.exception.ApiCallTimeoutException;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.CommonPrefix;
import software.amazon.awssdk.services.s3.model.ListObjectsResponse;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Response;
import software.amazon.awssdk.services.s3.model.ObjectIdentifier;
import software.amazon.awssdk.services.s3.model.PutObjectRequest;
import software.amazon.awssdk.services.s3.model.S3Error;
import software.amazon.awssdk.services.s3.model.S3Object;

/**
 * An S3 bucket, through S3A's own client, which spares the probes that imitate a file system. S3A
 * builds the requests, so they carry its encryption, ACL and storage class.
 */
public final class S3Store extends ObjectStore {

  private static final int RANGE_NOT_SATISFIABLE = 416;

  private final S3AFileSystem files;
  private final S3Client client;
  private final RequestFactory requests;

  private S3Store(S3AFileSystem files) {
    super(files.getConf(), "fs.s3a.", S3_RETRIES, firstPause(files.getConf()));
    this.files = files;
    client = files.getS3AInternals().getAmazonS3Client("Millrace");
    requests = files.getRequestFactory();
  }

  /** {@code connector} is a vendor's subclass of S3A's file system, or null for that itself. */
  public static ObjectStore connect(
      @Nullable Class<?> connector, String bucket, Configuration settings) throws IOException {
    S3AFileSystem files =
        connector == null
            ? new S3AFileSystem()
            : ReflectionUtils.newInstance(connector.asSubclass(S3AFileSystem.class), settings);
    files.initialize(URI.create("s3a://" + bucket), settings);
    if (files.isCSEEnabled()) {
      files.close();
      throw new StoreFailure(
          StoreFailure.Kind.OTHER,
          "Millrace does not support client-side encryption ('fs.s3a.encryption.algorithm')");
    }
    return new S3Store(files);
  }

  @Override
  public Optional<Head> head(String key) throws IOException {
    return find(key, () -> client.headObject(requests.newHeadObjectRequestBuilder(key).build()))
        .map(
            head ->
                new Head(
                    key,
                    head.contentLength(),
                    head.lastModified().toEpochMilli(),
                    head.metadata().get(WRITER)));
  }

  @Override
  public Optional<byte[]> get(String key) throws IOException {
    return find(
            key, () -> client.getObjectAsBytes(requests.newGetObjectRequestBuilder(key).build()))
        .map(bytes -> bytes.asByteArrayUnsafe());
  }

  @Override
  public Optional<Download> get(String key, long position, int count) throws IOException {
    String range = "bytes=" + position + "-" + (position + count - 1);
    try {
      return find(
              key,
              () -> client.getObject(requests.newGetObjectRequestBuilder(key).range(range).build()))
          .map(
              body ->
                  new Download(
                      body,
                      body.response().contentRange(),
                      body.response().contentLength(),
                      body::abort));
    } catch (StoreFailure e) {
      if (e.isAnswer(RANGE_NOT_SATISFIABLE)) {
        return Optional.of(Download.OUT_OF_RANGE);
      }
      throw e;
    }
  }

  @Override
  public void put(String key, byte[] content) throws IOException {
    send(key, () -> client.putObject(putRequest(key, content), RequestBody.fromBytes(content)));
  }

  @Override
  void putIfAbsent(String key, byte[] content, String writer) throws IOException {
    PutObjectRequest plain = putRequest(key, content);
    // As a header, since the SDK of Hadoop 3.4.1 has no setter for it.
    AwsRequestOverrideConfiguration condition =
        plain
            .overrideConfiguration()
            .map(AwsRequestOverrideConfiguration::toBuilder)
            .orElseGet(AwsRequestOverrideConfiguration::builder)
            .putHeader("If-None-Match", "*")
            .build();
    PutObjectRequest request =
        plain.toBuilder().metadata(Map.of(WRITER, writer)).overrideConfiguration(condition).build();
    send(key, () -> client.putObject(request, RequestBody.fromBytes(content)));
  }

  @Override
  public Upload upload(String key) throws IOException {
    FSDataOutputStreamBuilder<?, ?> file =
        files.createFile(new Path("s3a", files.getUri().getAuthority(), "/" + key));
    FSDataOutputStream out =
        file.overwrite(true).recursive().opt("fs.s3a.create.performance", true).build();
    return new Upload() {
      @Override
      void append(byte[] bytes, int offset, int count) throws IOException {
        explained(() -> out.write(bytes, offset, count));
      }

      @Override
      void complete() throws IOException {
        explained(out::close);
      }

      @Override
      void abort() {
        out.abort();
      }
    };
  }

  @Override
  Page list(String prefix, @Nullable String delimiter, @Nullable String token) throws IOException {
    ListObjectsV2Response page =
        send(
            prefix,
            () ->
                client.listObjectsV2(
                    requests
                        .newListObjectsV2RequestBuilder(prefix, delimiter, pageKeys)
                        .continuationToken(token)
                        .build()));
    return page(
        page.contents(), page.commonPrefixes(), page.isTruncated(), page.nextContinuationToken());
  }

  @Override
  Page listAfter(String prefix, @Nullable String delimiter, @Nullable String marker)
      throws IOException {
    ListObjectsResponse page =
        send(
            prefix,
            () ->
                client.listObjects(
                    requests
                        .newListObjectsV1RequestBuilder(prefix, delimiter, pageKeys)
                        .marker(marker)
                        .build()));
    return page(page.contents(), page.commonPrefixes(), page.isTruncated(), page.nextMarker());
  }

  @Override
  public void delete(String key) throws IOException {
    find(key, () -> client.deleteObject(requests.newDeleteObjectRequestBuilder(key).build()));
  }

  @Override
  public void delete(List<String> keys) throws IOException {
    if (!files.getConf().getBoolean(S3_BULK_DELETES.key(), S3_BULK_DELETES.defaultValue())) {
      for (String key : keys) {
        delete(key);
      }
      return;
    }
    List<ObjectIdentifier> objects =
        keys.stream().map(key -> ObjectIdentifier.builder().key(key).build()).toList();
    List<S3Error> errors =
        send(
            keys.get(0),
            () ->
                client
                    .deleteObjects(requests.newBulkDeleteRequestBuilder(objects).build())
                    .errors());
    if (!errors.isEmpty()) {
      String code = errors.get(0).code();
      throw StoreFailure.ofReply("AccessDenied".equals(code) ? 403 : 500, code);
    }
  }

  @Override
  public void close() throws IOException {
    files.close();
  }

  /** A reply that does not say whether it is cut short may be, unless it is empty. */
  private static Page page(
      List<S3Object> objects,
      List<CommonPrefix> prefixes,
      @Nullable Boolean isTruncated,
      @Nullable String next) {
    return new Page(
        objects.stream()
            .map(
                each -> new Head(each.key(), each.size(), each.lastModified().toEpochMilli(), null))
            .toList(),
        prefixes.stream().map(CommonPrefix::prefix).toList(),
        isTruncated != null
            ? isTruncated
            : next != null || !objects.isEmpty() || !prefixes.isEmpty(),
        next);
  }

  private PutObjectRequest putRequest(String key, byte[] content) {
    return requests.newPutObjectRequestBuilder(key, null, content.length, false).build();
  }

  private <T> Optional<T> find(String key, Retry.Work<T, IOException> request) throws IOException {
    return find(() -> send(key, request));
  }

  // S3A can be set to reject requests that are made outside a span of its audit.
  private <T> T send(String key, Retry.Work<T, IOException> request) throws IOException {
    AuditSpan span = files.createSpan("millrace", key, null);
    try (span) {
      return request.run();
    } catch (SdkException e) {
      throw translate(e);
    } catch (UncheckedIOException e) {
      throw StoreFailure.ofClient(e);
    }
  }

  // S3A's own exceptions quote the client's, and so the signed request.
  private static void explained(FailableRunnable<IOException> step) throws IOException {
    try {
      step.run();
    } catch (IOException | SdkException e) {
      for (Throwable cause = e; cause != null; cause = cause.getCause()) {
        if (cause instanceof SdkException failure) {
          throw translate(failure);
        }
      }
      throw e;
    }
  }

  private static StoreFailure translate(SdkException failure) {
    if (failure instanceof AwsServiceException reply) {
      return StoreFailure.ofReply(reply.statusCode(), code(reply));
    } else if (failure instanceof CredentialInitializationException) {
      return StoreFailure.noCredentials(
          "'fs.s3a.access.key' and 'fs.s3a.secret.key', nor from"
              + " 'fs.s3a.aws.credentials.provider'");
    } else if (failure instanceof ApiCallTimeoutException
        || failure instanceof ApiCallAttemptTimeoutException) {
      return new StoreFailure(StoreFailure.Kind.PASSING, "the request timed out");
    }
    return StoreFailure.ofClient(failure);
  }

  private static @Nullable String code(AwsServiceException reply) {
    return reply.awsErrorDetails() == null ? null : reply.awsErrorDetails().errorCode();
  }

  private static Duration firstPause(Configuration settings) {
    long usual = S3_FIRST_PAUSE.defaultValue().toMillis();
    return Duration.ofMillis(settings.getTimeDuration(S3_FIRST_PAUSE.key(), usual, MILLISECONDS));
  }
}
