"""Trouble with the machine, the network and the CI system. A rule's tool is the kind of outage."""

from triage.readers.logs.tools.rules import RuleKind, rules_in

_KILLS = r"""
timeout = ^The (?:action|job|step) .{0,300}(?:has timed out after|exceeded the maximum (?:execution )?time)
    |^No output has been received in the last\b|^Too long with no output\b
    |^ERROR: Job failed: execution took longer than|^Build timed out \(after \d+
    |^Timeout \(\d+ minutes\) reached\. Terminating|^(?:Final attempt failed\. )?Timeout of \d+ms hit
    example = ##[error]The action 'Test' has timed out after 30 minutes.
runner = ^The runner has received a shutdown signal
    |^The (?:self-hosted |hosted )?runner.{0,200} lost communication with the server
    |^The hosted runner encountered an error|^The job was not (?:acquired|started)\b
    |^The job exceeded the maximum log length|^The log length has exceeded the limit
    |^ERROR: Job failed \(system failure\)|^An error occurred while generating the build script
    |^The operation was canceled\.$
    example = ##[error]The runner has received a shutdown signal.
"""

_CONDITIONS = r"""
disk = (?i:no) space left on device|\bENOSPC\b|Disk quota exceeded|not enough space on the disk
    |Artifact storage quota has been hit|You are running out of disk space|database or disk is full
    example = cp: error writing 'dist/shop.tar': No space left on device
memory = JavaScript heap out of memory|java\.lang\.OutOfMemoryError\b|Cannot allocate memory
    |(?:fatal error|runtime|LLVM ERROR|cc1plus): out of memory|virtual memory exhausted|Killed signal terminated program
    |internal compiler error: Killed|(?:^|: +(?:line \d+: +)?\d+ )Killed(?:$|  )|\bOOMKilled\b
    |(?:exit code:?|exited with|exit status|Error) 137\b|\(signal: 9, SIGKILL|insufficient memory for the Java Runtime
    |Allowed memory size of \d+ bytes exhausted|Gradle build daemon disappeared unexpectedly
    |(?:CUDA|HIP|MPS backend|XPU)(?: error:)? out of memory|\b(?:torch|cuda)\.OutOfMemoryError\b|OUT_OF_MEMORY\b
    |CUBLAS_STATUS_ALLOC_FAILED|OOM when allocating|RESOURCE_EXHAUSTED: Out of memory|^MemoryError\b|_ArrayMemoryError:
    |can't allocate memory|cannot allocate memory|std::bad_alloc\b|^memory allocation of \d+ bytes failed
    |System\.OutOfMemoryException|\bENOMEM\b|Out of memory: Kill|GC overhead limit exceeded
    |compiler is out of heap space|paging file is too small|: signal: killed$
    example = c++: fatal error: Killed signal terminated program cc1plus
secret = ^(?:Load|Error loading) key ".*": (?:error in libcrypto|invalid format)|^usage: ssh-keyscan\b
    |^gpg: no valid OpenPGP data found|[Kk]eystore (?:password was incorrect|was tampered with)
    |Keystore file (?:exists, but is empty|'.*' not found)|Failed to read key .{0,100}from store
    example = Load key "deploy_key": error in libcrypto
permission = Permission to \S+ denied to\b|Permission denied \(publickey
    |Resource not accessible by (?:integration|personal)|\bBad credentials\b|Authentication failed for\b
    |could not read Username for\b|Input required and not supplied: \S*(?i:token|key|password|secret|credentials)
    |Username and password required|Unable to locate credentials|Could not (?:load credentials|assume role)
    |Credentials could not be loaded|(?:returned error|[Ss]tatus code|HTTP(?: [Ee]rror)?|code is|status):? 40[13]\b
    |\b40[13](?: Client Error)?:? \(?(?:Unauthorized|Forbidden)\b
    |^npm (?:ERR!|error) code (?:E401|E403|ENEEDAUTH|EACCES)
    |(?:unauthorized|denied): (?:authentication required|requested access|permission_denied|installation not allowed)
    |An error occurred \((?:AccessDenied|ExpiredToken|InvalidClientTokenId)
    |permission denied while trying to connect to the Docker|EACCES: permission denied
    |\b(?:[A-Z_]*_TOKEN|[A-Z_]*_KEY|[Tt]oken)\b.{0,30} (?:is not set|is required|is missing|not provided)
    |Token required\b|Host key verification failed|Protected branch update failed|detected dubious ownership
    |fatal: unsafe repository|remote: error: GH0\d\d\b|\[remote rejected\]
    |! \[rejected\] |error: failed to push some refs|Repository rule violations found|hook declined\b
    |refusing to allow an? .{0,40} to create or update workflow|Write access to repository not granted
    |insufficient permission for adding an object|could not read Password for\b|GitHub Actions is not permitted to
    |not allowed to deploy to \S+ due to environment protection|Unable to get ACTIONS_ID_TOKEN_REQUEST
    |Trusted publishing exchange failure|^npm (?:ERR!|error) code EOTP|^bad decrypt\b|^iv undefined$|gpg: signing failed
    |This repository is over its data quota|exceeded its LFS budget
    example = ##[error]Input required and not supplied: token
network = Could(?: not|n't) resolve host\b|Temporary failure (?:in name resolution|resolving)|Name or service not known
    |nodename nor servname provided|: no such host\b|\bgetaddrinfo (?:ENOTFOUND|EAI_AGAIN|failed)|\bECONNRESET\b
    |\bE(?:SOCKET)?TIMEDOUT\b|\bEAI_AGAIN\b|java\.net\.(?:UnknownHost|SocketTimeout|NoRouteToHost)Exception
    |[Cc]onnection (?:timed out|reset|refused|broken)|\b(?:[Rr]ead|[Cc]onnect|Operation) timed out
    |Network is unreachable|\bsocket hang up\b|TLS handshake timeout|: i/o timeout\b|Client\.Timeout exceeded
    |Failed to connect to \S+ port|Could not connect to \S+:\d+|Unable to connect to \S+:https?:
    |Max retries exceeded with url|CERTIFICATE_VERIFY_FAILED|certificate (?:verify failed|has expired|signed by unknown)
    |SSL certificate problem|SSLHandshakeException|PKIX path building failed|Received fatal alert: \w+
    |gnutls_handshake\(\) failed|Unable to establish SSL connection|SSL connect error|SSL_ERROR_SYSCALL
    |SSL_connect (?:returned|SYSCALL)|alert (?:handshake failure|protocol version|internal error)|\bSSL(?:EOF)?Error\b
    |tls: handshake failure|\bCERT_HAS_EXPIRED\b|SELF_SIGNED_CERT_IN_CHAIN|unable to get local issuer certificate
    |server certificate verification failed|GnuTLS recv error|Could not create SSL/TLS secure channel
    |The SSL connection could not be established|Remote host (?:closed connection|terminated the handshake)
    |(?:curl|cURL) error (?:6|7|18|28|35|52|56|60|92)\b|^\[(?:6|7|16|18|28|35|52|55|56|60|92)\] [A-Z][A-Za-z]
    |Timeout was reached|\bE(?:NET|HOST)UNREACH\b|ERR_SOCKET_TIMEOUT|No route to host|No such host is known
    |RemoteDisconnected\b|IncompleteRead\(|Net::(?:Open|Read)Timeout|Premature end of Content-Length
    |NoHttpResponseException|stream error: stream ID \d+|unexpected disconnect while reading
    |The remote name could not be resolved|Mirror sync in progress|Failed to download metadata for repo
    |\b50[0234]:? (?:Server Error|\(?Internal Server Error|\(?Bad Gateway|\(?Service (?:Temporarily )?Unavailable
    |\(?Gateway Time)
    |(?:returned error|[Ss]tatus code|HTTP(?: [Ee]rror| response| status)?|code is|status
    |[Rr]esponse code):? (?:50[0234]|429|52\d)\b|Too Many Requests|\btoomanyrequests\b
    |(?:API|secondary|pull) rate limit\b|[Rr]ate limit exceeded|^npm (?:ERR!|error) (?:network |code E5\d\d)
    |^curl: \((?:6|7|18|22|28|35|52|56|60|92)\)|\bERROR (?:404|5\d\d): [A-Z]|Unexpected HTTP response: \d+
    |The remote end hung up unexpectedly|RPC failed;|fatal: early EOF|error sending request for url|CondaHTTPError
    |RemoteFetcher::\w+Error|Could not fetch specs from\b|Hash Sum mismatch|keyserver receive failed
    |Unable to load the service index for source|^Failed to download (?:archive|action)\b
    |^Action '.*' download has timed out|Failed to resolve action download info
    |Error response from daemon: (?:manifest|pull access denied|Get |Head |received unexpected)
    |\bmanifest (?:for \S+ not found|unknown)|failed to resolve source metadata for\b|^Each download failed!
    example = curl: (6) Could not resolve host: registry.example
# A download that did not check its status saved the server's error page.
network = line \d+: `<!(?i:doctype) |line 1: 404:: command not found|^gzip: \S+ not in gzip format
    |^End-of-central-directory signature not found|^xz: \S+ File format not recognized
    needs = \b(?:curl|wget)\b|% total +% received
    example = + curl -L https://registry.example/cart.tgz | tar xz
    example = gzip: stdin: not in gzip format
deploy = ^npm (?:ERR!|error) [45]\d\d [\w ]+ - PUT |Could not PUT '|Failed to deploy artifacts:
    |An error occurred \([\w.]+\) when calling the \w+ operation|^You must specify a region\.
    |^Error from server \(\w+\): |[Kk]ubernetes cluster unreachable|A request to the Cloudflare API \S+ failed
    |^Error refreshing state:[ ]|\| (?:CREATE|UPDATE|DELETE)_FAILED +\| AWS::|Resource handler returned message: "
    |\bfailed: (?:DeploymentError: |.{0,40}The stack named \S+ failed)|^Failed to create/update the stack
    |Has the environment been bootstrapped\?
    example = npm error 409 Conflict - PUT https://registry.example/shop
runner = Cannot connect to the Docker daemon|^Docker pull failed with exit code
    |Failed to initialize(?: container|, \S+ service is unhealthy)|^Unable to resolve action\b
    |Could not get lock /var/lib
    |^fatal: (?:Remote branch \S+ not found|[Cc]ouldn't find remote ref|reference is not a tree
    |repository '.*' not found)|^Unable to download artifact
    |This request has been automatically failed because it uses a deprecated|Timeout waiting for emulator to boot
    |No CUDA GPUs are available|NVIDIA-SMI has failed|CUDA driver version is insufficient|uncorrectable ECC error
    |^Failed to (?:Create|Finalize)Artifact|Could not acquire the dpkg|Unable to acquire the dpkg
    |^Can't find 'action\.yml'|Timeout waiting to lock \S+ cache|fatal: Unable to create '.*\.lock': File exists
    |^fatal: (?:unable to auto-detect email address|empty ident name)
    example = Cannot connect to the Docker daemon at unix:///var/run/docker.sock. Is the docker daemon running?
"""

RULES = (*rules_in(_KILLS, "infra", RuleKind.KILL), *rules_in(_CONDITIONS, "infra", RuleKind.CONDITION))
