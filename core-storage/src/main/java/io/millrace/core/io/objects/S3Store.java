package io.millrace.core.io.objects;

import static io.millrace.core.options.CatalogOptions.S3_BULK_DELETES;
import static io.millrace.core.options.CatalogOptions.S3_FIRST_PAUSE;
import static io.millrace.core.options.CatalogOptions.S3_RETRIES;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FSDataOutputStreamBuilder;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.s3a.Constants;
import org.apache.hadoop.fs.s3a.CredentialInitializationException;
import org.apache.hadoop.fs.s3a.S3AFileSystem;
import org.apache.hadoop.fs.s3a.api.RequestFactory;
import org.apache.hadoop.fs.store.audit.AuditSpan;
import org.apache.hadoop.util.ReflectionUtils;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.awscore.AwsRequestOverrideConfiguration;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.core.ResponseInputStream;
import software.amazon.awssdk.core.exception.ApiCallAttemptTimeoutException;
import software.amazon.awssdk.core.exception.ApiCallTimeoutException;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.CommonPrefix;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;
import software.amazon.awssdk.services.s3.model.HeadObjectResponse;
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
public final class S3Store implements ObjectStore {

  private final S3AFileSystem files;
  private final S3Client client;
  private final RequestFactory requests;
  private final Retries retries;
  private final int pageKeys;

  private S3Store(S3AFileSystem files, String bucket, Configuration settings) throws IOException {
    this.files = files;
    files.initialize(URI.create("s3a://" + bucket), settings);
    if (files.isCSEEnabled()) {
      files.close();
      throw new StoreFailure(
          StoreFailure.Kind.OTHER,
          "Millrace does not support client-side encryption ('fs.s3a.encryption.algorithm')");
    }
    client = files.getS3AInternals().getAmazonS3Client("Millrace");
    requests = files.getRequestFactory();
    pageKeys = Math.min(PAGE_KEYS, files.getConf().getInt(Constants.MAX_PAGING_KEYS, PAGE_KEYS));
    retries =
        new Retries(
            files.getConf().getInt(S3_RETRIES.key(), S3_RETRIES.defaultValue()),
            files
                .getConf()
                .getTimeDuration(
                    S3_FIRST_PAUSE.key(), S3_FIRST_PAUSE.defaultValue().toMillis(), MILLISECONDS));
  }

  /** {@code connector} is a vendor's subclass of S3A's file system, or null for that itself. */
  public static ObjectStore connect(
      @Nullable Class<?> connector, String bucket, Configuration settings) throws IOException {
    return new S3Store(
        connector == null
            ? new S3AFileSystem()
            : ReflectionUtils.newInstance(connector.asSubclass(S3AFileSystem.class), settings),
        bucket,
        settings);
  }

  @Override
  public Optional<Head> head(String key) throws IOException {
    return find(
        key,
        () -> {
          HeadObjectResponse head =
              client.headObject(requests.newHeadObjectRequestBuilder(key).build());
          long modified = head.lastModified().toEpochMilli();
          return new Head(key, head.contentLength(), modified, head.metadata().get(WRITER));
        });
  }

  @Override
  public Optional<byte[]> get(String key) throws IOException {
    return find(
        key,
        () ->
            client
                .getObjectAsBytes(requests.newGetObjectRequestBuilder(key).build())
                .asByteArrayUnsafe());
  }

  @Override
  public Optional<Download> get(String key, long position, int count) throws IOException {
    String range = "bytes=" + position + "-" + (position + count - 1);
    return find(
        key,
        () -> {
          try {
            ResponseInputStream<GetObjectResponse> body =
                client.getObject(requests.newGetObjectRequestBuilder(key).range(range).build());
            GetObjectResponse reply = body.response();
            return new Download(body, reply.contentRange(), reply.contentLength(), body::abort);
          } catch (AwsServiceException e) {
            if (e.statusCode() == 416) {
              return Download.OUT_OF_RANGE;
            }
            throw e;
          }
        });
  }

  @Override
  public void put(String key, byte[] content) throws IOException {
    send(key, () -> client.putObject(putRequest(key, content), RequestBody.fromBytes(content)));
  }

  @Override
  public Outcome putIfAbsent(String key, byte[] content, String writer) throws IOException {
    PutObjectRequest plain = putRequest(key, content);
    // As a header, since the SDK of Hadoop 3.4.1 has no setter for it.
    AwsRequestOverrideConfiguration condition =
        plain
            .overrideConfiguration()
            .map(AwsRequestOverrideConfiguration::toBuilder)
            .orElseGet(AwsRequestOverrideConfiguration::builder)
            .putHeader("If-None-Match", "*")
            .build();
    PutObjectRequest.Builder request = plain.toBuilder().metadata(Map.of(WRITER, writer));
    return send(
        key,
        () -> {
          try {
            client.putObject(
                request.overrideConfiguration(condition).build(), RequestBody.fromBytes(content));
            return Outcome.STORED;
          } catch (AwsServiceException e) {
            return switch (e.statusCode()) {
              case 412 -> Outcome.EXISTS;
              case 501 -> Outcome.UNSUPPORTED;
              default -> throw e;
            };
          }
        });
  }

  @Override
  public Optional<String> conditionFault() {
    return Optional.empty();
  }

  @Override
  public Upload upload(String key) throws IOException {
    FSDataOutputStreamBuilder<?, ?> file =
        files.createFile(new Path("s3a", files.getUri().getAuthority(), "/" + key));
    FSDataOutputStream out =
        file.overwrite(true).recursive().opt("fs.s3a.create.performance", true).build();
    return new Upload() {
      @Override
      public void write(byte[] bytes, int offset, int count) throws IOException {
        explained(() -> out.write(bytes, offset, count));
      }

      @Override
      public void close() throws IOException {
        explained(out::close);
      }

      @Override
      public void abort() {
        out.abort();
      }
    };
  }

  @Override
  public Page list(String prefix, boolean isDeep, @Nullable String token) throws IOException {
    ListObjectsV2Response page =
        send(
            prefix,
            () ->
                client.listObjectsV2(
                    requests
                        .newListObjectsV2RequestBuilder(prefix, isDeep ? null : "/", pageKeys)
                        .continuationToken(token)
                        .build()));
    return page(
        page.contents(), page.commonPrefixes(), page.isTruncated(), page.nextContinuationToken());
  }

  @Override
  public Page listAfter(String prefix, boolean isDeep, @Nullable String marker) throws IOException {
    ListObjectsResponse page =
        send(
            prefix,
            () ->
                client.listObjects(
                    requests
                        .newListObjectsV1RequestBuilder(prefix, isDeep ? null : "/", pageKeys)
                        .marker(marker)
                        .build()));
    return page(page.contents(), page.commonPrefixes(), page.isTruncated(), page.nextMarker());
  }

  @Override
  public boolean listsByMarker() {
    return files.getConf().getInt(Constants.LIST_VERSION, Constants.DEFAULT_LIST_VERSION) == 1;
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
  public Retries retries() {
    return retries;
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

  private <T> Optional<T> find(String key, Retries.Request<T> request) throws IOException {
    return send(
        key,
        () -> {
          try {
            return Optional.of(request.send());
          } catch (AwsServiceException e) {
            if (e.statusCode() == 404 && !"NoSuchBucket".equals(code(e))) {
              return Optional.empty();
            }
            throw e;
          }
        });
  }

  // S3A can be set to reject requests that are made outside a span of its audit.
  private <T> T send(String key, Retries.Request<T> request) throws IOException {
    AuditSpan span = files.createSpan("millrace", key, null);
    try (span) {
      return request.send();
    } catch (SdkException e) {
      throw translate(e);
    } catch (UncheckedIOException e) {
      throw StoreFailure.ofClient(e);
    }
  }

  // S3A's own exceptions quote the client's, and so the signed request.
  private static void explained(Retries.Action step) throws IOException {
    try {
      step.send();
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
}
