# Runs as the first process of fresh mount and PID namespaces. It makes the whole disk read-only, lays the mounts of
# a plan over it, and holds the namespaces open until its input ends. This is Perl because Node cannot call mount.
#
# STORE takes all that is written. Unless it is SEED itself, it becomes a file system in memory with a copy of SEED.
# Each mount is three arguments: its kind, its source and its target.
use strict;

my ($seed, $store, @plan) = @ARGV;
# The calls of Linux's newer mount API have the same numbers on every architecture.
my %call = (open_tree => 428, move_mount => 429, fsopen => 430, fsconfig => 431, fsmount => 432, mount_setattr => 442);
my ($HERE, $CLONE, $CLOEXEC, $RECURSIVE, $EMPTY_PATH, $FROM_DESCRIPTOR) = (-100, 1, 0x80000, 0x8000, 0x1000, 4);
my ($READ_ONLY, $NO_SETUID, $NO_DEVICES) = (1, 2, 4);
my ($SET_FLAG, $SET_STRING, $CREATE) = (0, 1, 6);

sub call {
  my ($name, @arguments) = @_;
  my $result = syscall($call{$name}, @arguments);
  die "$name: $!\n" if $result < 0;
  return $result;
}
# Perl closes a descriptor with the last handle on it.
sub handle { open(my $handle, "<&=", $_[0]) or die "descriptor: $!\n"; $handle }
sub folder { opendir(my $handle, $_[0]) or die "opendir: $!\n"; $handle }

sub create {
  my ($type, $attributes, @options) = @_;
  my $context = handle(call("fsopen", $type, 1));
  for (@options) {
    my ($key, $value) = split /=/;
    call("fsconfig", fileno $context, defined $value ? ($SET_STRING, $key, $value) : ($SET_FLAG, $key, 0), 0);
  }
  call("fsconfig", fileno $context, $CREATE, 0, 0, 0);
  return handle(call("fsmount", fileno $context, 1, $attributes));
}
sub copy { handle(call("open_tree", $HERE, $_[0], $CLONE | $CLOEXEC | ($_[1] // 0))) }
sub attach { call("move_mount", fileno $_[0], "", $HERE, $_[1], $FROM_DESCRIPTOR) }
sub restrict {
  my ($at, $path, $attributes) = @_;
  call("mount_setattr", $at, $path, $RECURSIVE | $EMPTY_PATH, pack("Q4", $attributes, 0, 0, 0), 32);
}
sub read_only { my $mount = copy($_[0], $RECURSIVE); restrict(fileno $mount, "", $READ_ONLY | $NO_SETUID); $mount }

open(my $map, "<", "/proc/self/uid_map") or die "/proc: $!\n";
my $is_real_root = <$map> =~ /^\s*0\s+0\s+4294967295/;

sub overlay {
  my ($layer, $lower) = @_;
  # By descriptor, since the options can hold neither a comma nor a long path.
  my %folders = (lowerdir => folder($lower), upperdir => folder("$layer/upper"), workdir => folder("$layer/work"));
  my @options = map { "$_=/proc/self/fd/" . fileno $folders{$_} } sort keys %folders;
  return create("overlay", $NO_SETUID | $NO_DEVICES, @options, $is_real_root ? "redirect_dir=on" : "userxattr");
}

my %make = (
  overlay => \&overlay,
  # Some file systems cannot lie under an overlay.
  "overlay-or-read-only" => sub { eval { overlay(@_) } // read_only($_[1]) },
  writable => sub { copy($_[0]) },
  "read-only" => sub { read_only($_[0]) },
  "read-only-if-there" => sub { read_only(-e $_[0] ? $_[0] : "/dev/null") },
  proc => sub { create("proc", $NO_SETUID | $NO_DEVICES) },
  terminals => sub { create("devpts", $NO_SETUID, "ptmxmode=0666") },
);

# The old /proc still gives the number by which the harness knows this process.
my $pid = readlink "/proc/self";
if ($seed ne $store) {
  attach(create("tmpfs", $NO_SETUID | $NO_DEVICES), $store);
  system("cp", "-a", "$seed/.", $store) == 0 or exit 1;
}
my $kept = folder($store);

# A file may have gone since the plan was made.
sub fail { die "$_[0]: $@" if -e $_[0] }

# Every source is taken before any target is covered.
my @mounts;
while (my ($kind, $source, $target) = splice @plan, 0, 3) {
  my $mount = eval { $make{$kind}->($source, $target) };
  $mount ? push @mounts, [$mount, $target] : fail($target);
}
restrict($HERE, "/", $READ_ONLY | $NO_SETUID | $NO_DEVICES);
for my $mount (splice @mounts) { eval { attach(@$mount); 1 } or fail($mount->[1]) }
# Root may write the kernel's settings with no capability at all.
if ($is_real_root) { attach(read_only($_), $_) for grep { -e } map { "/proc/$_" } qw(sys sysrq-trigger irq bus fs acpi scsi) }

chdir "/";
$SIG{CHLD} = "IGNORE";    # Reaps the orphans.
$| = 1;
print "$pid ", fileno $kept, "\n";
1 while <STDIN>;
