# frozen_string_literal: true

# The source has `head`, which builds the repository that HOMEBREW_SIMFAST_REPO names. A release has its archives.
class Simfast < Formula
  desc 'Token-cheap iOS Simulator and Android emulator control for AI agents'
  license 'MIT'
  head ENV.fetch('HOMEBREW_SIMFAST_REPO', 'set HOMEBREW_SIMFAST_REPO'), using: :git, branch: 'main'

  depends_on 'rust' => :build if head

  def install
    build.head? ? system('cargo', 'install', *std_cargo_args) : bin.install('simfast')
    generate_completions_from_executable(bin / 'simfast', 'completions')
  end

  test do
    ENV['SIMFAST_RUNTIME_DIR'] = Dir.mktmpdir('simfast', '/tmp')
    steps = "'launch com.apple.Preferences' 'tap General'"
    assert_match "Heading\tGeneral", shell_output("#{bin}/simfast --virtual do #{steps}")
  ensure
    system bin / 'simfast', '--virtual', 'stop', '--all'
  end
end
